"""The last step of every command that writes: from a Draft to a Plan."""

import os
from collections.abc import Callable, Iterator

from mosaic_install.home.items import parked
from mosaic_install.opening.stored import lacks_anything
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.finishing.committing import ready_record
from mosaic_install.plan.finishing.custodians import ready_chezmoi, ready_files, tell_how_to_forget
from mosaic_install.plan.finishing.secret_files import close_secrets, hide_secrets
from mosaic_install.plan.items import open_items
from mosaic_install.plan.model import Change, FileReport, FrameworkReport, Plan


def finish(draft: Draft, amend: Callable[[Draft], None] | None = None) -> Plan:
    """`amend` lets an extension add to the draft, once the home's own files are final."""
    if draft.departed and draft.undoes is None and any(draft.changes()):
        from mosaic_install.plan.frameworks.leaving import take_out_departed

        take_out_departed(draft)  # since the record that this run writes will not know of them
    if lacks_anything(draft.record) or lacks_anything(draft.home.record):
        from mosaic_install.plan.finishing.unknowns import keep_unknowns_out

        keep_unknowns_out(draft)
    if draft.undoes is None and any(each.doubted for each in draft.installs_before_and_after()):
        from mosaic_install.plan.finishing.read_answers import keep_doubted_answers

        keep_doubted_answers(draft)
    in_home = {each.path: each for each in draft.changes() if not os.path.isabs(each.path)}
    _check(draft, list(in_home.values()))
    if amend:
        amend(draft)
    _check(draft, [each for each in draft.changes() if each != in_home.get(each.path)])
    if draft.undoes is None:  # a rollback gives each file the mode that it had
        close_secrets(draft)
        ready_chezmoi(draft, hide_secrets(draft))
    draft.record.remember_secrets()  # a rollback may bring earlier ones back
    if draft.leaving or draft.intent.repairs:
        ready_files(draft)
    if draft.farmed or draft.unfarmed:
        from mosaic_install.plan.keeping.farm import link_farmed

        link_farmed(draft)
    tell_how_to_forget(draft)
    return _as_plan(draft, rewrites_record=ready_record(draft))


def _check(draft: Draft, changes: list[Change]) -> None:
    """Run the plan check on these changes, and store the notes on all that is parked."""
    if changes:
        from mosaic_install.plan.check.net import park_losses

        park_losses(draft, changes)
    if draft.parking or parked(draft):
        from mosaic_install.plan.keeping.parking_notes import write_notes

        write_notes(draft)


def _as_plan(draft: Draft, rewrites_record: bool) -> Plan:
    changes = draft.changes()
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
        frameworks=tuple(_frameworks(draft)),
        preserve=tuple(sorted(draft.preserve)),
        layers=tuple(draft.layers),
        files=tuple(_attributed(draft, draft.reports[path]) for path in sorted(draft.reports)),
        notes=tuple(draft.notes),
        open=(*open_items(draft), *draft.stuck),
        undoes=draft.undoes,
        access_from=draft.access_from,
        closed=frozenset(draft.closed),
        adopted=draft.adopted,
        unrecorded=frozenset(draft.unrecorded),
        preview=draft.preview,
        sections=tuple(draft.sections),
        rewrites_record=rewrites_record,
    )


def _attributed(draft: Draft, report: FileReport) -> FileReport:
    if report.framework:
        return report
    if len(draft.record.installs) == 1 and len(draft.home.record.installs) <= 1:
        return report._replace(framework=draft.record.main) if draft.record.main else report
    holders = (record.holder(report.path) for record in (draft.record, draft.home.record))
    return report._replace(framework=next(filter(None, holders), None))


def _frameworks(draft: Draft) -> Iterator[FrameworkReport]:
    """Those that the run upgrades or changes. A home's only framework always counts."""
    before, after = dict(draft.home.record.installs), draft.record.installs
    old_first, new_first = next(iter(before), ""), next(iter(after), "")
    if before and after and old_first not in after and new_first not in before:
        # It has gained or lost its name.
        before[new_first] = before.pop(old_first)._replace(name=after[new_first].name)
    names = {**after, **before}
    for name in names:
        old, new = before.get(name), after.get(name)
        if name in draft.leaving or len(names) == 1 or old != new:
            left = draft.leaving.get(name) or (old.version if old else None)
            reached = new.version if new else None
            yield FrameworkReport(
                name or None, left, reached, bool(old or left), bool(new), old != new
            )
