"""The renames that carry out a journal, and those that take it back.

The journal stays true throughout both, so a run that dies at any point can be finished.
"""

import errno
import os
import sys
from collections.abc import Callable
from contextlib import suppress

from mosaic_install.apply import disk
from mosaic_install.apply.staging import mend_snapshot, stage_new, stage_twins
from mosaic_install.home import probes
from mosaic_install.home.codec.bases import Bases
from mosaic_install.home.effects import Fingerprint, entry_fingerprint
from mosaic_install.home.files import File, Obstacle
from mosaic_install.home.journal import Journal, Rename
from mosaic_install.home.paths import JOURNAL
from mosaic_install.home.remaining import entry_at, remaining
from mosaic_install.home.site import Site

Undo = list[Callable[[], object]]
"""What takes back each thing done so far, in the order it was done."""


class Changed(Exception):
    """Someone changed the named file after it was read."""


def commit(journal: Journal, staged: str, undo: Undo) -> None:
    """The commit point: the journal gets its name, over that of a run that it completes."""
    place = journal.at(JOURNAL)
    replaces_journal = probes.exists(place)
    if replaces_journal:
        disk.flush(disk.twin(place, staged + ".old"))
    disk.rename(staged, place)

    def uncommit() -> None:
        _flush_folders(journal)  # the old files must be back for good before the journal goes
        if replaces_journal:
            disk.rename(staged + ".old", place)
        else:
            os.unlink(place)

    undo.append(uncommit)
    disk.flush([os.path.dirname(place), journal.stage])  # no live path may change until it lasts


def carry_out(journal: Journal, renames: list[Rename], undo: Undo) -> None:
    if sys.platform == "win32":  # where closing a file changes no mode, and so needs no rename
        from mosaic_install.system.win32 import make_private

        for path in journal.closed - {rename.path for rename in journal.renames}:
            make_private(journal.at(path))
    for rename in renames:
        if not rename.adds:
            _make(rename, undo)
    for folder, mode in reversed(journal.effects.removed.items()):
        _remove_folder(journal.at(folder), mode, undo)
    needed = {os.path.dirname(rename.place) for rename in renames if rename.adds}
    modes = {journal.at(folder): mode for folder, mode in journal.effects.made.items()}
    for folder in sorted(needed | modes.keys()):
        # An edited file may have kept a folder's name. Any rename that needs it will say so.
        with suppress(FileExistsError, NotADirectoryError):
            _make_folder(folder, modes.get(folder), undo, is_new=folder in modes)
    for rename in renames:
        if rename.adds:
            _make(rename, undo)
    _flush_folders(journal)  # the new names must last before the journal goes


def complete(journal: Journal) -> set[str]:
    """Carry out what is left of a run. Returns the paths that were edited in its way."""
    pending, edited = remaining(journal)
    renames = [rename for rename in pending if rename.path not in edited]
    texts = Bases(journal.texts)
    fresh = set(mend_snapshot(journal, edited, texts.read))
    for rename in renames:
        if rename.adds and not rename.is_folder:  # undoing may have used these up
            disk.discard(rename.old)
            disk.discard(rename.new)
            fresh.update(stage_new(journal, rename, texts.read), stage_twins(journal, rename))
            fresh.add(os.path.dirname(rename.stem))
    texts.close()
    # The run may have died before the journal's name was flushed.
    disk.flush({*fresh, os.path.dirname(journal.stage), journal.stage})
    carry_out(journal, renames, [])
    return edited


def retire(site: Site) -> None:
    """Remove a journal that has been carried out."""
    os.unlink(site.place(JOURNAL))


def _make(rename: Rename, undo: Undo) -> None:
    compared = _expect(rename, rename.place, rename.before)
    if rename.adds:
        disk.rename(rename.new, rename.place)
    else:
        disk.rename(rename.place, rename.old)
    undo.append(lambda: _unmake(rename))
    # A save in that very instant went to the old file.
    if compared and entry_at(rename.old) != compared:
        _expect(rename, rename.old, rename.before)


def _unmake(rename: Rename) -> None:
    _expect(rename, rename.place, rename.after)
    if rename.removes and (not rename.is_own or probes.exists(rename.old)):
        disk.rename(rename.old, rename.place)
    else:
        disk.rename(rename.place, rename.new)


def _expect(rename: Rename, place: str, expected: Fingerprint | None) -> File | None:
    """Returns the file that it has compared, if any."""
    if rename.kind != "file":
        return None
    found = entry_at(place)
    if isinstance(found, Obstacle):
        raise Changed(rename.path)
    if _content(found and entry_fingerprint(found)) != _content(expected):
        raise Changed(rename.path)
    return found


def _content(known: Fingerprint | None) -> tuple[str, str | None] | None:
    """All but the mode, since some file systems do not keep the one that they are given."""
    return (known.digest, known.link) if known else None


def _make_folder(folder: str, mode: int | None, undo: Undo, is_new: bool = False) -> None:
    """A folder that `is_new` may have been made by a run that then died."""
    if not probes.is_folder(folder):
        _make_folder(os.path.dirname(folder), None, undo)
        disk.make_folder(folder, mode or 0o777)
        undo.append(lambda: _remove_folder(folder, 0, []))
    elif not is_new:
        return
    disk.settle_folder(folder, mode)


def _remove_folder(folder: str, mode: int, undo: Undo) -> None:
    try:
        disk.remove_folder(folder)
    except OSError as error:
        stays = (errno.ENOTEMPTY, errno.EEXIST, errno.ENOTDIR, errno.ENOENT, errno.EBUSY)
        if error.errno not in stays:
            raise
    else:
        undo.append(lambda: _make_folder(folder, mode, [], is_new=True))


def _flush_folders(journal: Journal) -> None:
    places = [place for rename in journal.renames for place in (rename.place, rename.stem)]
    places += map(journal.at, (*journal.effects.made, *journal.effects.removed))
    folders = {place.rpartition(os.sep)[0] or os.sep for place in map(os.path.normpath, places)}
    made = map(journal.at, journal.effects.made)
    disk.flush({*folders, *made, os.path.dirname(journal.stage)})
