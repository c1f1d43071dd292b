"""Files edited between a crash and its recovery, before the run had reached them.

The run leaves them alone. The Plan made here then gives each both the edit and the run's change.
"""

import os
from collections.abc import Mapping

from mosaic_install.home.codec.bases import Bases
from mosaic_install.home.codec.effects import dump_index, seal_of
from mosaic_install.home.effects import file_of
from mosaic_install.home.files import Blob, File, Obstacle
from mosaic_install.home.history import runs
from mosaic_install.home.journal import Journal
from mosaic_install.home.paths import LOCAL
from mosaic_install.home.snapshots import Snapshot
from mosaic_install.home.unfinished import Unfinished
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.finishing.finish import finish
from mosaic_install.plan.keeping.parking import park
from mosaic_install.plan.model import Intent, Plan
from mosaic_install.plan.undo.carry import carry, lines_in


def show_as_recovered(home: Home) -> None:
    """Make the view of an unfinished home show what recovery will leave."""
    if isinstance(home, Unfinished) and home.edited:
        plan = plan_recovery(home, home.journal, home.edited)
        home.assume({change.path: change.after for change in plan.changes})
        home.record = plan.after


def plan_recovery(home: Home, journal: Journal, edited: set[str]) -> Plan:
    draft = Draft(home, Intent("recovery", "recovery"))
    folder = journal.snapshot_folder()
    snapshot = Snapshot(folder, seal_of(dump_index(journal.effects))) if folder else None
    texts = Bases(journal.texts)
    moves = journal.effects.moves
    # A file that is due to move makes way before another comes to its path.
    for path in sorted(edited, key=lambda path: (_moves_ahead(moves, path), path)):
        before = snapshot.before(path) if snapshot else None
        after = file_of(journal.effects.changes[path].after, texts.read)
        live = draft.read(path)
        if before:  # the interrupted run has answered for this text, and only the edit is new
            draft.note_ancestor(path, Blob.of(before.data))
        if path in moves and snapshot and before and isinstance(live, File):
            _follow(draft, snapshot, path, before, live)
            if after and draft.has(path):  # it could not follow, and another was to take its path
                _hold_back(draft, snapshot, path, path)
                _set_aside(draft, path, before, after)
            elif after:
                draft.put(path, after)
        elif not after:
            continue  # it was due to be removed, and stays
        elif (
            before
            and isinstance(live, File)
            and (both := carry(before, live, after, path, draft.format_of(path)))
        ):
            draft.put(path, both)
        else:
            _hold_back(draft, snapshot, path, path)
            _set_aside(draft, path, before, after)
    texts.close()
    # Completing a rollback is part of that rollback.
    draft.undoes = next(runs(home)).undoes
    return finish(draft)


def _moves_ahead(moves: Mapping[str, str], path: str) -> int:
    """The length of the chain of moves that starts at a path."""
    passed = set()
    while path in moves and path not in passed:
        passed.add(path)
        path = moves[path]
    return len(passed)


def _set_aside(draft: Draft, path: str, before: File | None, unwritten: File) -> None:
    """Park what the run would have written, if it is the only copy of some line."""
    if os.path.isabs(path) or path.startswith(LOCAL):
        return  # a harness's file, or a note that later runs write afresh
    entry = draft.record.entry(path)
    shipped = File(entry.shipped.read(), 0) if entry else None
    if lines_in(unwritten) - lines_in(before, shipped):
        reason = f"An interrupted run was to write this to {path}, which you then changed."
        park(draft, path, unwritten.data, path, reason)


def _follow(draft: Draft, snapshot: Snapshot, origin: str, before: File, live: File) -> None:
    """Take an edit made at a file's old path to its new one."""
    path = snapshot.effects.moves[origin]
    there = draft.read(path)
    if not isinstance(there, File):
        return
    if both := carry(before, live, there, path, draft.format_of(path)):
        draft.remove(origin)
        draft.put(path, both._replace(link=there.link))
    elif there == snapshot.after(path) and _hold_back(draft, snapshot, path, origin):
        draft.remove(origin)
        draft.write(path, live.data)
        _set_aside(draft, path, before, there)
    elif draft.install and not draft.record.entry(origin):
        with draft.focused(draft.record.holder(path)):
            leftovers = {**draft.install.leftovers, origin: path}
            draft.install = draft.install._replace(leftovers=leftovers)


def _hold_back(draft: Draft, snapshot: Snapshot | None, path: str, origin: str) -> bool:
    """Give a file its old base back, so that the next upgrade merges or lifts it."""
    return any(draft.for_each(lambda: _hold_back_own(draft, snapshot, path, origin)).values())


def _hold_back_own(draft: Draft, snapshot: Snapshot | None, path: str, origin: str) -> bool:
    entry = draft.install.files.get(path) if draft.install else None
    if not draft.install or not entry or entry.owner == "user":
        return False
    before = snapshot.before(origin) if snapshot else None
    old = snapshot.old_record().installs if snapshot else {}
    old_install = old.get(draft.focus) or old.get("")
    guessed = False
    if old_install and origin in old_install.files:
        base = old_install.files[origin].base
    elif snapshot and before and (entry.replaced or _was_replaced(snapshot, path, entry.shipped)):
        base = Blob.of(before.data)  # the run has dealt with all of this text
    else:
        base, guessed = None, before is not None
    live = draft.read(path)
    waiting = not entry.replaced or not base or isinstance(live, Obstacle)
    if live is not None:
        held = entry._replace(base=base, waiting=waiting, guessed=guessed)
        files = {**draft.install.files, path: held}
        draft.install = draft.install._replace(files=files)
    return True


def _was_replaced(snapshot: Snapshot, path: str, shipped: Blob) -> bool:
    after = snapshot.effects.changes[path].after
    return after is not None and after.digest == shipped.digest
