"""The last step of every planner: from a Draft to a Plan."""

from collections.abc import Iterable

from mosaic_install.home.items import open_items
from mosaic_install.home.links import LINKS
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Plan

_GO_ON = ("doctor", "launch")
"""The commands that a damaged block in some harness's file does not stop."""


def finish(
    draft: Draft, command: str, leaving: str | None = None, preserve: Iterable[str] = ()
) -> Plan:
    old = draft.home.state
    preserve = tuple(sorted(preserve))
    if command != "recovery":  # which only completes another run
        _follow_contract(draft, command, migrated=bool(preserve) and old is None)
    return Plan(
        command=command,
        changes=tuple(draft.changes()),
        folders={f: mode for f, mode in draft.folders.items() if mode or draft.is_gone(f)},
        old_state=old,
        new_state=draft.state,
        leaving=leaving or (old.version if old else None),
        preserve=preserve,
        layers=tuple(draft.layers),
        files=tuple(draft.reports[path] for path in sorted(draft.reports)),
        notes=tuple(draft.notes),
        open=tuple(open_items(draft)),
        adopted=draft.adopted,
    )


def _follow_contract(draft: Draft, command: str, migrated: bool) -> None:
    """Say how the contract changes, and carry the change to every harness that is linked."""
    before, after = draft.home.state, draft.state
    if before and after and "contract" in after.manifest:  # noqa: SIM102
        if before != after or next(draft.changes(), None):
            from mosaic_install.contract import impact

            draft.notes += impact.notes(draft.home, draft)
    if after and "runtimes" in after.manifest and (migrated or command == "doctor"):
        from mosaic_install.plan import old_contracts

        (old_contracts.remove if command == "doctor" else old_contracts.mention)(draft)
    if draft.has(LINKS) or draft.home.has(LINKS):
        from mosaic_install.plan import blocks

        for path, error in blocks.refresh(draft).items():
            # A fault in the home must not stop the very runs that could put it right.
            in_file = not isinstance(error, blocks.Uncomposable)
            if command == "link" or (in_file and command not in _GO_ON):
                raise error
            draft.notes.append(f"The block in {path} is left as it is. {error}")


def preview(home: Home, plan: Plan) -> Home:
    """The home as a Plan would leave it."""
    draft = Draft(home)
    draft.folders.update(plan.folders)
    for change in sorted(plan.changes, key=lambda change: change.after is not None):
        draft.put(change.path, change.after)
    draft.state = plan.new_state
    return draft
