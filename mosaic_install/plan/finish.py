"""The last step of every command that writes: from a Draft to a Plan."""

import os
from collections.abc import Callable

from mosaic_install.plan.check.net import park_losses
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.items import open_items
from mosaic_install.plan.model import Plan


def finish(draft: Draft, amend: Callable[[Draft], None] | None = None) -> Plan:
    """`amend` lets an extension add to the draft, once the home's own files are final."""
    in_home = {change for change in draft.changes() if not os.path.isabs(change.path)}
    park_losses(draft, in_home)
    if amend:
        amend(draft)
    park_losses(draft, set(draft.changes()) - in_home)
    changes = tuple(draft.changes())
    left = {change.path for change in changes if change.before}
    come = {change.path for change in changes if change.after}
    moves = {old: new for new, old in draft.origins.items() if old != new}
    return Plan(
        intent=draft.intent,
        changes=changes,
        moves={old: new for old, new in moves.items() if old in left and new in come},
        folders={f: mode for f, mode in draft.folders.items() if mode or draft.is_gone(f)},
        before=draft.home.record,
        after=draft.record,
        leaving=draft.leaving,
        preserve=tuple(sorted(draft.preserve)),
        layers=tuple(draft.layers),
        files=tuple(draft.reports[path] for path in sorted(draft.reports)),
        notes=tuple(draft.notes),
        open=(*open_items(draft), *draft.stuck),
        undoes=draft.undoes,
        access_from=draft.access_from,
        adopted=draft.adopted,
    )
