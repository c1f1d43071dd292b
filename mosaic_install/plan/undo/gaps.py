"""Going back to a migration across runs whose snapshots are gone.

The migration's snapshot holds the whole home as it left it. If the two records show that all
that differs now is the releases' doing, those very files are put back. If not, it is refused.
"""

import calendar
import os
import time
from collections.abc import Iterator, Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File
from mosaic_install.home.history import TIME_FORMAT
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.home.record import Entry, Record
from mosaic_install.home.run import Run
from mosaic_install.home.snapshots import Snapshot
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft, parents
from mosaic_install.plan.merging.merges import merged
from mosaic_install.plan.model import Change
from mosaic_install.plan.undo.changes import RunChanges
from mosaic_install.release.manifest import installed_manifest
from mosaic_install.system.modes import as_kept
from mosaic_install.text.listing import a_few

_SECONDS_AROUND_RUN = (-2, 60)
"""When a run writes its files, counted from the time in its history entry."""


def changes_across(lost: Sequence[Run], migration: Snapshot, draft: Draft) -> RunChanges:
    """From what a migration left to the draft, which stands just after the `lost` runs."""
    migrated, left = Draft(draft), Draft(draft)
    migrated.record = migration.new_record()
    old, new = _by_place(migrated.record), _by_place(draft.record)
    stamps = _stamps(migrated) | _stamps(draft)
    overrides = {entry.overrides for entry in (*old.values(), *new.values()) if entry.overrides}
    known = {*old, *new, *stamps, *overrides}
    files: dict[str, Change] = {}
    doubtful = []
    for path in sorted(known):
        then, node = migration.after(path), draft.read(path)
        now = node if isinstance(node, File) else None
        entries = old.get(path), new.get(path)
        if now == then or (path not in overrides and _same_release(*entries)):
            continue  # whatever differs is the user's edit
        if now is None and path in overrides:
            continue  # no run removes one, so the user did
        if now is None and path in new:  # the user deleted it, which the rewind respects
            files[path] = Change(path, then, then)
        elif now is None or path in stamps or _is_releases_doing(left, path, then, now, *entries):
            files[path] = Change(path, then, now)
        else:
            doubtful.append(path)
    doubtful += _unrecorded(lost, migration, draft, known)
    if doubtful:
        raise _refusal(lost, migration, draft.root, doubtful)
    added = (change.path for change in files.values() if change.after and not change.before)
    folders = dict.fromkeys(folder for path in added for folder in parents(path))
    return RunChanges(files, {}, folders, migration)


def _by_place(record: Record) -> dict[str, Entry]:
    """The files that have had a release's text. One that waits to move counts where it lies."""
    files = (each for install in record.installs.values() for each in install.files.items())
    return {entry.lies_at or path: entry for path, entry in files if entry.base}


def _stamps(home: Home) -> set[str]:
    manifests = home.for_each(lambda: installed_manifest(home)).values()
    return {layer.stamp for manifest in manifests for layer in manifest.layers}


def _same_release(old: Entry | None, new: Entry | None) -> bool:
    """Whether a file descends from the same shipped text and mode on both sides of the gap."""
    return bool(old and new and (old.base, old.executable) == (new.base, new.executable))


def _is_releases_doing(
    draft: Draft, path: str, then: File | None, now: File, old: Entry | None, new: Entry | None
) -> bool:
    """Whether `now` is just what the releases make of `then`, so that it holds no later edit."""
    if not (new and new.base):
        return False
    if then is None:
        return now.data == new.base.read() and not now.link
    if not (old and old.base) or now.link != then.link:
        return False
    excused = 0o111 if old.executable != new.executable else 0
    excused |= 0o077 if new.closed and not old.closed else 0
    result = merged(draft, path, old.base.read(), then.data, new.base.read())
    return result.data == now.data and now.mode | excused == as_kept(then.mode) | excused


def _unrecorded(
    lost: Sequence[Run], migration: Snapshot, draft: Draft, known: set[str]
) -> Iterator[str]:
    """The files that neither record names, and that a lost run may have made, changed or parked."""
    starts = [calendar.timegm(time.strptime(run.time, TIME_FORMAT)) for run in lost]
    earliest, latest = _SECONDS_AROUND_RUN
    rewound = {c.path: c.after for c in draft.changes() if not os.path.isabs(c.path)}
    for path in sorted({*draft.home.walk(""), *rewound} - known):
        then = migration.after(path)
        if is_bookkeeping(path) or (then and then == draft.read(path)):
            continue
        if path not in rewound:
            written = os.lstat(draft.place(path)).st_mtime
            if any(earliest <= written - start <= latest for start in starts):
                yield path
        elif rewound[path]:  # it comes out of a snapshot, which does not say when it was written
            yield path


def _refusal(lost: Sequence[Run], migration: Snapshot, root: str, paths: list[str]) -> MosaicError:
    named = a_few(paths)
    return MosaicError(
        "no-snapshot",
        f"The snapshots of the runs from {lost[-1].time} to {lost[0].time} are gone, so what they "
        f"did cannot be told from your edits in {named}. Nothing was changed. Move those files "
        f"out of {root} and run this again, or copy what you need from {migration.folder}.",
    )
