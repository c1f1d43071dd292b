"""The base of a file that format 1 parked, in `review/`. Its list of them names no bases."""

from mosaic_install.errors import MosaicError
from mosaic_install.home import history
from mosaic_install.home.paths import REVIEW, UNDO_PREFIX
from mosaic_install.home.snapshots import Snapshot, is_intact
from mosaic_install.home.view import Home


def base_in_snapshot(home: Home, parked: str) -> bytes | None:
    """The base that the file had before the run that parked it, if that run's snapshot is there."""
    if parked.startswith(f"{REVIEW}/"):  # today's folder, where each note has its base
        return None
    try:
        for run in history.runs(home):
            if not (run.snapshot and run.seal):
                continue
            folders = map(home.snapshot, (run.snapshot, UNDO_PREFIX + run.seal))
            folder = next((each for each in folders if is_intact(each, run.seal)), None)
            if not folder:
                return None  # it may have parked this, and an older run another copy by that name
            snapshot = Snapshot(folder, run.seal)
            if parked in snapshot.effects.changes:
                return _base_before(snapshot, parked)
    except MosaicError as error:
        if error.kind not in ("damaged-history", "damaged-snapshot"):
            raise
    return None


def _base_before(snapshot: Snapshot, parked: str) -> bytes | None:
    changes = snapshot.effects.changes
    copy = changes[parked].after
    if not copy:
        return None
    origins = {path for path, (was, _) in changes.items() if was and was.digest == copy.digest}
    bases = {
        entry.base
        for install in snapshot.old_record().installs.values()
        for path, entry in install.files.items()
        if (entry.lies_at or path) in origins
    }
    base = bases.pop() if len(bases) == 1 else None
    data = base.read() if base else None
    snapshot.close()
    return data
