"""The renames that carry out a journal, and those that take it back.

The journal stays true throughout both, so a run that dies at any point can be finished.
"""

import errno
import os
from collections.abc import Callable
from contextlib import suppress

from mosaic_install.apply import disk
from mosaic_install.apply.staging import mend_snapshot, stage_step
from mosaic_install.home import probes
from mosaic_install.home.codec.bases import Bases
from mosaic_install.home.journal import BULK, Journal, Step, standing, survey
from mosaic_install.home.paths import JOURNAL
from mosaic_install.home.snapshots import Mark

Undo = list[Callable[[], object]]
"""What takes back each thing done so far, in the order it was done."""


class Changed(Exception):
    """Someone changed the named file after it was read."""


def commit(journal: Journal, draft: str, undo: Undo) -> None:
    """The commit point: the journal gets its name, over that of a run that it completes."""
    place = journal.at(JOURNAL)
    if follows := probes.exists(place):
        disk.twin(place, draft + ".old")
    disk.rename(draft, place)

    def uncommit() -> None:
        _flush_folders(journal)  # the old files must be back for good before the journal goes
        disk.rename(draft + ".old", place) if follows else os.unlink(place)

    undo.append(uncommit)
    disk.flush([os.path.dirname(place), journal.stage])  # no live path may change until it lasts


def carry_out(journal: Journal, steps: list[Step], undo: Undo) -> None:
    for step in steps:
        if not step.after:
            _take(step, undo)
    for folder, mode in reversed(journal.effects.removed.items()):
        _remove_folder(journal.at(folder), mode, undo)
    needed = {os.path.dirname(step.place) for step in steps if step.after}
    modes = {journal.at(folder): mode for folder, mode in journal.effects.made.items()}
    for folder in sorted(needed | modes.keys()):
        # An edited file may have kept a folder's name. Any step that needs it will say so.
        with suppress(FileExistsError, NotADirectoryError):
            _make_folder(folder, modes.get(folder), undo)
    for step in steps:
        if step.after:
            _take(step, undo)
    _flush_folders(journal)  # the new names must last before the journal goes


def finish(journal: Journal) -> set[str]:
    """Carry out what is left of a run. Returns the paths that were edited in its way."""
    pending, edited = survey(journal)
    steps = [step for step in pending if step.path not in edited]
    texts = Bases(journal.texts)
    fresh = set(mend_snapshot(journal, edited, texts.read))
    for step in steps:
        if step.after and (step.own or step.after != BULK):  # undoing may have used these up
            disk.discard(step.old)
            disk.discard(step.new)
            fresh.update(stage_step(journal, step, texts.read))
    texts.close()
    # The run may have died before the journal's name was flushed.
    disk.flush({*fresh, os.path.dirname(journal.stage), journal.stage})
    carry_out(journal, steps, [])
    return edited


def retire(root: str) -> None:
    """Remove a journal that has been carried out."""
    os.unlink(os.path.join(root, JOURNAL))


def _take(step: Step, undo: Undo) -> None:
    _expect(step, step.place, step.before)
    if step.after:
        disk.rename(step.new, step.place)
    else:
        disk.rename(step.place, step.old)
    undo.append(lambda: _take_back(step))
    if step.before:
        _expect(step, step.old, step.before)  # a save in that very instant went to the old file


def _take_back(step: Step) -> None:
    _expect(step, step.place, step.after)
    if step.before and (not step.own or probes.exists(step.old)):
        disk.rename(step.old, step.place)
    else:
        disk.rename(step.place, step.new)


def _expect(step: Step, place: str, expected: Mark | None) -> None:
    if step.own or BULK in (step.before, step.after):
        return
    found = standing(place)
    # Bytes decide: some file systems do not keep the mode that they are given.
    if (found and (found.digest, found.link)) != (expected and (expected.digest, expected.link)):
        raise Changed(step.path)


def _make_folder(folder: str, mode: int | None, undo: Undo) -> None:
    if not probes.is_folder(folder):
        _make_folder(os.path.dirname(folder), None, undo)
        os.mkdir(folder, mode or 0o777)
        undo.append(lambda: _remove_folder(folder, 0, []))
    if mode and os.stat(folder).st_mode & 0o777 != mode & 0o777:  # the umask took some away
        os.chmod(folder, mode)


def _remove_folder(folder: str, mode: int, undo: Undo) -> None:
    try:
        os.rmdir(folder)
    except OSError as error:
        stays = (errno.ENOTEMPTY, errno.EEXIST, errno.ENOTDIR, errno.ENOENT, errno.EBUSY)
        if error.errno not in stays:
            raise
    else:
        undo.append(lambda: _make_folder(folder, mode, []))


def _flush_folders(journal: Journal) -> None:
    places = [place for step in journal.steps for place in (step.place, step.spare)]
    places += map(journal.at, (*journal.effects.made, *journal.effects.removed))
    folders = {place.rpartition(os.sep)[0] or os.sep for place in map(os.path.normpath, places)}
    made = map(journal.at, journal.effects.made)
    disk.flush({*folders, *made, os.path.dirname(journal.stage)})
