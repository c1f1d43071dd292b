"""Which snapshots a run prunes, and what it keeps of them. Writes nothing.

A rollback undoes every run on its way. So while a snapshot outlasts newer ones, as a migration's
does, those leave their undo data behind when they are pruned.
"""

import os
from typing import NamedTuple

from mosaic_install.home import probes
from mosaic_install.home.paths import LOCAL, SNAPSHOT_PREFIX, UNDO_PREFIX
from mosaic_install.home.run import Head, Prunable, Run, UndoData
from mosaic_install.home.snapshots import INDEX, is_intact, undo_files
from mosaic_install.home.view import Home

KEPT_SNAPSHOTS = 10
MAX_UNDO_RUNS = 200
MAX_UNDO_BYTES = 256 * 2**20


class Pruning(NamedTuple):
    snapshots: list[Prunable]
    undo_data: list[UndoData]
    """The two lists of the new head."""
    removed_snapshots: list[str]
    added_undo_data: dict[str, str]
    """For the path of each new folder, the snapshot that its files come from."""
    removed_undo_data: list[str]


def prune(home: Home, head: Head, run: Run) -> Pruning:
    listed = [each for each in head.snapshots if each.name != run.snapshot]
    if run.snapshot and run.seal and not run.migration:
        listed.append(Prunable(run.snapshot, run.seal, run.command, run.role))
    # However many small runs follow it, the last upgrade can still be undone.
    last_milestone = [each for each in listed if each.role == "milestone"][-1:]
    due = [each for each in listed[:-KEPT_SNAPSHOTS] if each not in last_milestone]
    staying = [each for each in listed if each not in due]
    names = home.names("")
    going = [each for each in due if each.name in names and _can_remove(home, each)]

    undo_data = []
    if len(staying) > KEPT_SNAPSHOTS or _has_lasting_snapshot(home, listed):
        fresh = [UndoData(each.seal, _undo_size(home.snapshot(each.name))) for each in going]
        undo_data = _newest_that_fit([*head.undo_data, *fresh])
    wanted = {UNDO_PREFIX + each.seal for each in undo_data}
    local = (f"{LOCAL}/{name}" for name in home.names(LOCAL))
    present = {path for path in local if path.startswith(UNDO_PREFIX)}
    sources = {UNDO_PREFIX + each.seal: each.name for each in going}
    missing = (wanted - present) & sources.keys()
    return Pruning(
        snapshots=staying,
        undo_data=undo_data,
        removed_snapshots=[each.name for each in going],
        added_undo_data={path: sources[path] for path in sorted(missing)},
        removed_undo_data=sorted(present - wanted),
    )


def _can_remove(home: Home, snapshot: Prunable) -> bool:
    """A folder that the user has write-protected, or put in its place, is theirs to keep."""
    folder = home.snapshot(snapshot.name)
    if not (os.access(folder, os.R_OK | os.W_OK | os.X_OK) and os.stat(folder).st_mode & 0o200):
        return False
    return is_intact(folder, snapshot.seal)


def _has_lasting_snapshot(home: Home, listed: list[Prunable]) -> bool:
    """Whether there is one that is never pruned: a migration's, or a write-protected one."""
    others = set(home.names("")) - {each.name for each in listed}
    folders = (home.snapshot(name) for name in others if name.startswith(SNAPSHOT_PREFIX))
    return any(probes.exists(os.path.join(folder, INDEX)) for folder in folders)


def _undo_size(folder: str) -> int:
    return sum(os.lstat(os.path.join(folder, name)).st_size for name in undo_files(folder))


def _newest_that_fit(candidates: list[UndoData]) -> list[UndoData]:
    """Runs that did just the same have one seal, and share their data."""
    kept: dict[str, UndoData] = {}
    size = 0
    for each in reversed(candidates):
        if each.seal not in kept:
            size += each.size
            if size > MAX_UNDO_BYTES or len(kept) == MAX_UNDO_RUNS:
                break
            kept[each.seal] = each
    return list(reversed(kept.values()))
