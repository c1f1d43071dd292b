"""The last step of every planner: from a Draft to a Plan."""

from collections.abc import Iterable

from mosaic_install.home.items import open_items
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Plan


def finish(
    draft: Draft, command: str, leaving: str | None = None, preserve: Iterable[str] = ()
) -> Plan:
    old = draft.home.state
    return Plan(
        command=command,
        changes=tuple(draft.changes()),
        folders={f: mode for f, mode in draft.folders.items() if mode or draft.is_gone(f)},
        old_state=old,
        new_state=draft.state,
        leaving=leaving or (old.version if old else None),
        preserve=tuple(sorted(preserve)),
        layers=tuple(draft.layers),
        files=tuple(draft.reports[path] for path in sorted(draft.reports)),
        notes=tuple(draft.notes),
        open=tuple(open_items(draft)),
    )


def preview(home: Home, plan: Plan) -> Home:
    """The home as a Plan would leave it."""
    draft = Draft(home)
    draft.folders.update(plan.folders)
    for change in sorted(plan.changes, key=lambda change: change.after is not None):
        draft.put(change.path, change.after)
    draft.state = plan.new_state
    return draft
