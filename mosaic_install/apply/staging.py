"""Staging: everything that needs space is written and flushed before any live path changes."""

import json
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress

from mosaic_install.apply import disk
from mosaic_install.apply.journaling import Journaled
from mosaic_install.apply.lock import IGNORE_ALL
from mosaic_install.apply.prepare import Prepared, existing_folder, place_of
from mosaic_install.apply.stems import outside_prefix
from mosaic_install.home import reach, snapshots
from mosaic_install.home.codec.bases import dump_bases, dump_texts
from mosaic_install.home.codec.journal import dump_journal
from mosaic_install.home.files import File, Ids
from mosaic_install.home.journal import Journal, Rename
from mosaic_install.home.paths import LOCAL, OWN_FOLDER, RECORD, STAGE_PREFIX
from mosaic_install.home.site import Site
from mosaic_install.plan.draft import parents
from mosaic_install.system.modes import HAS_MODES

_ELSEWHERE = "elsewhere.json"
"""Lists the staged files that lie outside the stage, so that they can be cleared away."""


def stage(prepared: Prepared, journaled: Journaled, tick: Callable[[int, int], None]) -> str:
    """Stage a run, and return the file whose rename commits it. Each part yields what to flush."""
    journal = journaled.journal
    os.mkdir(journal.stage, 0o700)
    local = os.path.dirname(journal.stage)
    # Flushing a file does not make its name last, so its folders are flushed as well.
    fresh = {journal.stage, local, os.path.dirname(local), *filter(None, journal.site)}
    outside = [each for each in journal.renames if not each.stem.startswith(journal.stage)]
    if outside:
        listing = os.path.join(journal.stage, _ELSEWHERE)
        names = [journal.site.path(name) for each in outside for name in (each.new, each.old)]
        disk.create(listing, [json.dumps(names).encode()])
        disk.flush([listing, *fresh])  # or a power cut could leave files that nothing lists

    new_files = list(_stage_live_files(prepared, journaled, tick))
    staged = os.path.join(journal.stage, "journal")
    with disk.flushing_ahead(new_files):
        fresh.update(_stage_texts(prepared, journaled))
        fresh.update(_stage_folders(prepared, journaled))
        for rename in journal.renames:  # after the snapshot, which takes files with one name only
            fresh.update(stage_twins(journal, rename))
        for rename in journal.renames:  # texts that are newer than the record get checked
            if rename.kind == "own file":
                fresh.update(stage_new(journal, rename, journaled.texts.__getitem__))
        disk.create(staged, [dump_journal(journal)])
    stems = {os.path.dirname(rename.stem) for rename in outside}
    disk.flush({*fresh, *new_files, *stems, staged}, journal.stage)
    return staged


def _stage_live_files(
    prepared: Prepared, journaled: Journaled, tick: Callable[[int, int], None]
) -> Iterator[str]:
    journal = journaled.journal
    origins = {new: place_of(prepared.home, old) for old, new in journal.effects.moves.items()}
    renames = [rename for rename in journal.renames if rename.kind == "file"]
    for number, rename in enumerate(renames):
        tick(number, len(renames))
        old_copy = None if rename.removes else prepared.plan.access_from.get(rename.path)
        like = origins.get(rename.path, old_copy)
        yield from stage_new(journal, rename, journaled.texts.__getitem__, like)


def _stage_texts(prepared: Prepared, journaled: Journaled) -> Iterator[str]:
    journal = journaled.journal
    disk.create(journal.texts, dump_texts(journaled.texts.items()))
    yield journal.texts
    for place, blobs in {journal.pack(p): blobs for p, blobs in journaled.packs.items()}.items():
        disk.create(place, dump_bases(blobs, prepared.home.bases))
        yield place


def _stage_folders(prepared: Prepared, journaled: Journaled) -> Iterator[str]:
    for rename in journaled.journal.renames:
        if rename.adds and rename.kind == "snapshot":
            yield from _stage_snapshot(prepared, journaled, rename.new)
        elif rename.adds and rename.kind == "undo data":
            pruned = prepared.home.snapshot(journaled.undo_data[rename.path])
            yield from _stage_undo_data(pruned, rename.new)


def stage_new(
    journal: Journal, rename: Rename, fetch: Callable[[str], bytes], like: str | None = None
) -> Iterator[str]:
    """Make the file or link that a rename brings. Yields what to flush, besides its folder.

    The new file takes the group and access list of `like`, or else of the file that it replaces.
    """
    if rename.after and rename.after.link:
        disk.symlink(rename.after.link, rename.new)
    elif rename.after:
        like = like or (rename.place if rename.removes else None)
        mode = rename.after.mode & 0o700 if rename.path in journal.closed else rename.after.mode
        disk.create(rename.new, [fetch(rename.after.digest)], mode, like, _ids(rename))
        yield rename.new


def stage_twins(journal: Journal, rename: Rename) -> Iterator[str]:
    """The same for the files that are there already, and need only a second name."""
    if rename.kind == "bases" and rename.adds:
        yield from disk.twin(journal.pack(rename.path), rename.new)
    if rename.removes and rename.adds:
        # The check before the rename will see that it is gone, or has become a link.
        with suppress(FileNotFoundError, reach.ForeignLink):
            yield from disk.twin(rename.place, rename.old)


def _ids(rename: Rename) -> Ids | None:
    """Whose a file is to be. None leaves that to the file that it replaces."""
    assert rename.after
    if rename.after.ids or not reach.is_wary():
        return rename.after.ids
    return reach.heir_ids(existing_folder(os.path.dirname(rename.place)))


def _stage_snapshot(prepared: Prepared, journaled: Journaled, folder: str) -> Iterator[str]:
    home, plan, journal = prepared.home, prepared.plan, journaled.journal
    files = {path: node for path in plan.preserve if isinstance(node := home.read(path), File)}
    files |= {change.path: change.before for change in plan.changes if change.before}
    names = {path: snapshots.copy_path(path, journal.effects.suffix) for path in files}
    copies = {names[path]: file for path, file in files.items()}
    copies[snapshots.INDEX] = File(journaled.snapshot_index, 0o600)
    if journaled.old_record:
        copies[RECORD] = File(journaled.old_record, 0o600)

    os.mkdir(folder, 0o700)  # which keeps every copy from other users, whatever its own mode
    disk.create(f"{folder}/.gitignore", [IGNORE_ALL])
    folders = {parent for path in copies for parent in parents(path)}
    for path in sorted(folders):
        os.mkdir(f"{folder}/{path}", 0o700)
    # A file that is about to go can itself become the copy, which saves writing and freeing it.
    going = {
        names.get(rename.path): rename.place
        for rename in journal.renames
        if rename.kind == "file" and rename.before and not rename.before.link
    }
    for path, file in copies.items():
        if path in going and _can_become_copy(going[path]):
            disk.twin(going[path], f"{folder}/{path}")
        else:
            disk.create(f"{folder}/{path}", [file.data], _mode_of_copy(file.mode))
    yield from (f"{folder}/{path}" for path in ("", ".gitignore", *folders, *copies))
    yield from disk.twin(journal.texts, f"{folder}/{snapshots.TEXTS}")
    if journaled.old_record:
        for number, pack in enumerate(_without_twins(home.packs()), 1):
            yield from disk.twin(os.path.realpath(pack), f"{folder}/{snapshots.pack_path(number)}")


def _mode_of_copy(mode: int) -> int:
    """On Windows a closed folder does not close what is in it."""
    return mode & (0o777 if HAS_MODES else 0o700) | 0o400


def _without_twins(places: list[str]) -> list[str]:
    return [
        place
        for number, place in enumerate(places)
        if not any(os.path.samefile(place, other) for other in places[:number])
    ]


def _stage_undo_data(snapshot: str, folder: str) -> Iterator[str]:
    """Give second names to what a rollback reads in a snapshot that is about to be pruned."""
    folders = [folder, os.path.join(folder, OWN_FOLDER)]
    for each in folders:
        os.mkdir(each, 0o700)
    for name in snapshots.undo_files(snapshot):
        yield from disk.twin(os.path.join(snapshot, name), os.path.join(folder, name))
    yield from folders


def _can_become_copy(place: str) -> bool:
    try:
        info = os.lstat(place)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return stat.S_ISREG(info.st_mode) and info.st_nlink == 1 and not reach.is_exposed(place)


def mend_snapshot(journal: Journal, edited: set[str], fetch: Callable[[str], bytes]) -> list[str]:
    """An edit in place has reached the snapshot's twin of the file, so make it a true copy."""
    folder = journal.snapshot_folder()
    fresh: list[str] = []
    for path in edited:
        if folder and (before := journal.effects.changes[path].before):
            copy = f"{folder}/{snapshots.copy_path(path, journal.effects.suffix)}"
            disk.discard(copy)
            disk.create(copy, [fetch(before.digest)], _mode_of_copy(before.mode))
            fresh += (copy, os.path.dirname(copy))
    return fresh


def sweep(site: Site) -> None:
    """Clear away every stage. Only for when there is no journal, even after a power cut."""
    local = site.place(LOCAL)
    for name in os.listdir(local):
        if name.startswith(STAGE_PREFIX):
            outside = []
            # A list that is torn or missing was never flushed, so nothing was staged after it.
            listing = os.path.join(local, name, _ELSEWHERE)
            with suppress(FileNotFoundError, ValueError), open(listing, "rb") as stream:
                outside = [site.place(place) for place in json.load(stream)]
            for place in outside:
                if os.path.basename(place).startswith(outside_prefix(name)):
                    disk.discard(place)
            disk.flush({os.path.dirname(place) for place in outside})  # before their list goes
            disk.discard(os.path.join(local, name))
