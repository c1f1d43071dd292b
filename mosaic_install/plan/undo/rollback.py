"""Rollback: undo the runs back to a snapshot, newest first, and keep the edits made since."""

import os
from collections.abc import Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.home import history
from mosaic_install.home.history import Run
from mosaic_install.home.paths import RECORD
from mosaic_install.home.snapshots import Snapshot, release_mark, signers
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.undo import deeds
from mosaic_install.plan.undo.carry import has_own_lines
from mosaic_install.plan.undo.deeds import Deed
from mosaic_install.plan.undo.outcome import conclude
from mosaic_install.plan.undo.rewind import Rewind
from mosaic_install.plan.undo.runs import runs_to_undo
from mosaic_install.sources.origin import LOCAL_SOURCE, tags_to_keep


def plan_rollback(home: Home, name: str | None) -> Draft:
    rewind, runs = Rewind(home), runs_to_undo(home, name)
    draft = rewind.draft
    if not runs:
        draft.notes.append(f"The run that made {name} has been undone already.")
        return draft
    target, position = runs[-1], 0
    while position < len(runs):
        run = runs[position]
        is_vital = run is target or run.command in (*history.MILESTONES, "rollback")
        # A standing rule is the user's own words, so it goes only when it is the target.
        if (snapshot := _snapshot(home, run)) and (is_vital or run.command != "rules add"):
            _undo(rewind, run, snapshot, run is target)
            position += 1
        elif is_vital:
            position += _leap(rewind, runs[position:])
        else:
            draft.notes.append(f"The {run.command} of {run.time} is kept, as an edit of yours.")
            position += 1
    assert snapshot  # the target's
    _keep_pins(draft, snapshot)
    for blob in draft.install.blobs().values() if draft.install else ():
        blob.read()  # so that a dry run finds an altered snapshot too
    draft.undoes = target.number
    return conclude(rewind)


def _snapshot(home: Home, run: Run) -> Snapshot | None:
    if run.snapshot and run.seal and os.path.isdir(folder := home.snapshot(run.snapshot)):
        return Snapshot(folder, run.seal)
    return None


def _undo(rewind: Rewind, run: Run, snapshot: Snapshot, is_target: bool) -> None:
    draft, change = rewind.draft, snapshot.effects.record
    if change and change.release != release_mark(draft.install):
        raise MosaicError(
            "changed-elsewhere",
            f"{draft.root}/{RECORD} was changed after the {run.command} of {run.time}, by "
            "something other than mosaic on this machine (a git pull?). Nothing was changed. "
            f"Undo that first, or copy what you need from {run.snapshot}.",
        )
    deed = deeds.recorded(snapshot)
    rewind.undo(_less_typing(deed, draft) if run.command == "resolve" and not is_target else deed)
    if change:
        draft.install = snapshot.old_install()
    snapshot.close()
    draft.notes.append(f"Undoes the {run.command} of {run.time}.")


def _less_typing(deed: Deed, home: Home) -> Deed:
    """A conflict that the user settled in words of their own counts as an edit."""
    changes = dict(deed.changes)
    for path, (before, after) in deed.changes.items():
        entry = home.install.files.get(path) if home.install else None
        known = (before.data, entry.shipped.read()) if before and entry else ()
        if after and known and has_own_lines(after.data, known):
            changes[path] = (after, after)
    return deed._replace(changes=changes)


def _leap(rewind: Rewind, runs: Sequence[Run]) -> int:
    """Cross runs whose snapshots are gone, as far as a migration, whose own holds the whole home.

    Returns how many were crossed.
    """
    draft = rewind.draft
    for crossed, run in enumerate(runs):
        if run.migration and (snapshot := _snapshot(draft.home, run)):
            then = snapshot.new_install()
            rewind.undo(deeds.since(snapshot, then, draft))
            draft.install = then
            first, last = runs[crossed - 1].time, runs[0].time
            draft.notes.append(f"Undoes the runs from {first} to {last}, whose snapshots are gone.")
            return crossed
    lost, target = runs[0], runs[-1]
    by_hand = f"copy what you need from {draft.root}/{target.snapshot}, or " * (lost is not target)
    raise MosaicError(
        "no-snapshot",
        f"The {lost.command} of {lost.time} cannot be undone: its snapshot is gone (the newest "
        f"{history.KEPT} are kept). Nothing was changed. Name a later snapshot, or {by_hand}"
        "install the old release with `mosaic upgrade --force --source DIR`.",
    )


def _keep_pins(draft: Draft, target: Snapshot) -> None:
    """Pinned signers go only with the run that pinned them, and a tag once seen stays known."""
    pinned_then = target.effects.record and target.effects.record.pins
    if draft.install and not pinned_then and (pins := signers(draft.home.install)):
        draft.install = draft.install._replace(source={**draft.install.source, "signers": pins})
    if tags := tags_to_keep(draft.home, draft):
        draft.write_json(LOCAL_SOURCE, draft.json(LOCAL_SOURCE) | {"tags": tags})
