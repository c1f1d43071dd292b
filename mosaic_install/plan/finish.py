"""The last step of every planner: from a Draft to a Plan."""

from collections.abc import Iterable
from contextlib import suppress

from mosaic_install.errors import MosaicError
from mosaic_install.home.items import OpenItem, open_items
from mosaic_install.home.links import LINKS, global_file
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Plan


def finish(
    draft: Draft, command: str, leaving: str | None = None, preserve: Iterable[str] = ()
) -> Plan:
    old = draft.home.state
    preserve = tuple(sorted(preserve))
    stuck: list[OpenItem] = []
    if command != "recovery":  # which only completes another run
        _note_impact(draft)
        _meet_old_contracts(draft, command, migrated=bool(preserve) and old is None)
        stuck = _follow_links(draft, command)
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
        open=(*open_items(draft), *stuck),
        adopted=draft.adopted,
    )


# Each step imports its code only once it is known to be needed: most runs need none of it.


def _note_impact(draft: Draft) -> None:
    before, after = draft.home.state, draft.state
    has_contract = before and after and "contract" in after.manifest
    if has_contract and (before != after or next(draft.changes(), None)):
        from mosaic_install.contract import impact

        draft.notes += impact.notes(draft.home, draft)


def _meet_old_contracts(draft: Draft, command: str, migrated: bool) -> None:
    if not draft.state or "runtimes" not in draft.state.manifest:
        return
    if command == "doctor" or (migrated and _harness_repeats_old_files(draft)):
        from mosaic_install.plan.harness import old_contracts

        (old_contracts.remove if command == "doctor" else old_contracts.mention)(draft)


def _harness_repeats_old_files(draft: Draft) -> bool:
    """Whether a harness's file has a long line of a file that this run replaces."""
    lines: set[bytes] = set()
    for runtime in draft.installed().manifest["runtimes"].values():
        # A bad table or file is reported by the commands that need it.
        with suppress(MosaicError, AttributeError, KeyError, TypeError, ValueError):
            data = draft.data(global_file(runtime["folder"], runtime["file"])) or b""
            lines.update(line for line in data.splitlines() if len(line) > 40)
    replaced = (change.before.data for change in draft.changes() if change.before)
    return bool(lines) and any(not lines.isdisjoint(data.splitlines()) for data in replaced)


def _follow_links(draft: Draft, command: str) -> list[OpenItem]:
    if not (draft.has(LINKS) or draft.home.has(LINKS)):
        return []
    from mosaic_install.plan.harness.refreshing import follow

    return follow(draft, command)


def preview(home: Home, plan: Plan) -> Home:
    """The home as a Plan would leave it."""
    draft = Draft(home)
    draft.folders.update(plan.folders)
    for change in sorted(plan.changes, key=lambda change: change.after is not None):
        draft.put(change.path, change.after)
    draft.state = plan.new_state
    return draft
