"""Files edited between a crash and its recovery, before the run had reached them.

The run leaves them alone. The Plan made here then gives each both the edit and the run's change.
"""

import os

from mosaic_install.home.codec.bases import Bases
from mosaic_install.home.files import Blob, File, Obstacle, digest
from mosaic_install.home.history import RECOVERY, runs
from mosaic_install.home.journal import Journal, snapshot_folder
from mosaic_install.home.paths import LOCAL
from mosaic_install.home.record import Waiting
from mosaic_install.home.snapshots import Snapshot, unmark
from mosaic_install.home.unfinished import Unfinished
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.finish import finish
from mosaic_install.plan.model import Intent, Plan
from mosaic_install.plan.parking import park
from mosaic_install.plan.undo.carry import carry, has_own_lines


def foresee(home: Home) -> None:
    """Make the view of an unfinished home show what recovery will leave."""
    if isinstance(home, Unfinished) and home.edited:
        plan = plan_recovery(home, home.journal, home.edited)
        home.assume({change.path: change.after for change in plan.changes})
        home.record = plan.after


def plan_recovery(home: Home, journal: Journal, edited: set[str]) -> Plan:
    draft = Draft(home, Intent(RECOVERY))
    folder = snapshot_folder(journal)
    snapshot = Snapshot(folder, digest(journal.effects.dump())) if folder else None
    texts = Bases(journal.texts)
    moves = journal.effects.moves
    for path in sorted(edited):
        before = snapshot.before(path) if snapshot else None
        after = unmark(journal.effects.changes[path][1], texts.read)
        live = draft.read(path)
        if not after:  # it was due to go, and stays unless it was due to move
            if path in moves and snapshot and before and isinstance(live, File):
                _follow(draft, snapshot, path, before, live)
        elif before and isinstance(live, File) and (both := carry(before, live, after, path)):
            draft.put(path, both)
        else:
            _hold_back(draft, snapshot, path, path)
            _set_aside(draft, path, before, after)
    texts.close()
    # Completing a rollback is part of that rollback.
    draft.undoes = next(runs(home)).undoes
    return finish(draft)


def _set_aside(draft: Draft, path: str, before: File | None, unwritten: File) -> None:
    """Park what the run would have written, if it is the only copy of some line."""
    if os.path.isabs(path) or path.startswith(LOCAL):
        return  # a harness's file, or a note that later runs write afresh
    entry = draft.install.files.get(path) if draft.install else None
    known = (before.data if before else b"", entry.shipped.read() if entry else b"")
    if has_own_lines(unwritten.data, known):
        reason = f"An interrupted run was to write this to {path}, which you then changed."
        park(draft, path, unwritten.data, path, reason)


def _follow(draft: Draft, snapshot: Snapshot, origin: str, before: File, live: File) -> None:
    """Take an edit made at a file's old path to its new one."""
    path = snapshot.effects.moves[origin]
    there = draft.read(path)
    if not isinstance(there, File):
        return
    if both := carry(before, live, there, path):
        draft.remove(origin)
        draft.put(path, both._replace(link=there.link))
    elif there == snapshot.after(path) and _hold_back(draft, snapshot, path, origin):
        draft.remove(origin)
        draft.write(path, live.data)
        _set_aside(draft, path, before, there)
    elif draft.install:
        draft.install = draft.install._replace(leftovers={**draft.install.leftovers, origin: path})


def _hold_back(draft: Draft, snapshot: Snapshot | None, path: str, origin: str) -> bool:
    """Give a file its old base back, so that the next upgrade merges or lifts it."""
    entry = draft.install.files.get(path) if draft.install else None
    if not draft.install or not entry or entry.owner == "user":
        return False
    before = snapshot.before(origin) if snapshot else None
    old_install = snapshot.old_install() if snapshot else None
    waiting: Waiting | None = None if entry.replaced else "conflict"
    if old_install and origin in old_install.files:
        base = old_install.files[origin].base
    elif snapshot and before and (entry.replaced or _was_replaced(snapshot, path, entry.shipped)):
        base = Blob.of(before.data)  # the run has dealt with all of this text
    else:
        base, waiting = None, "unknown-base" if before else "taken"
    live = draft.read(path)
    if isinstance(live, Obstacle):
        waiting = "blocked"
    if live is not None:
        files = {**draft.install.files, path: entry._replace(base=base, waiting=waiting)}
        draft.install = draft.install._replace(files=files)
    return True


def _was_replaced(snapshot: Snapshot, path: str, shipped: Blob) -> bool:
    after = snapshot.effects.changes[path][1]
    return after is not None and after.digest == shipped.digest
