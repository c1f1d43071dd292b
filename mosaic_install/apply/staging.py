"""Staging: everything that needs space is written and flushed before any live path changes."""

import json
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress

from mosaic_install.apply import disk
from mosaic_install.apply.layout import Layout
from mosaic_install.apply.lock import IGNORE_ALL
from mosaic_install.apply.prepare import Prepared, place_of
from mosaic_install.home import journal as journals
from mosaic_install.home import probes, snapshots
from mosaic_install.home.codec.bases import dump_bases
from mosaic_install.home.files import File
from mosaic_install.home.journal import BULK, Journal, Step, snapshot_folder
from mosaic_install.home.paths import BASES, LOCAL, RECORD

_ELSEWHERE = "elsewhere.json"
"""Lists the staged files that lie outside the stage, so that they can be cleared away."""


def stage(prepared: Prepared, layout: Layout, tick: Callable[[int, int], None]) -> str:
    """Stage a run, and return the file whose rename commits it."""
    journal, texts, snapshot = layout
    os.mkdir(journal.stage, 0o700)
    local = os.path.dirname(journal.stage)
    # Flushing a file does not make its name last, so its folders are flushed as well.
    fresh = {journal.stage, local, os.path.dirname(local), journal.root}
    if outside := [s for s in journal.steps if not s.spare.startswith(journal.stage)]:
        listing = os.path.join(journal.stage, _ELSEWHERE)
        names = [journals.portable(journal.root, n) for s in outside for n in (s.new, s.old)]
        disk.create(listing, [json.dumps(names).encode()])
        disk.flush([listing, *fresh])  # or a power cut could leave files that nothing lists

    pieces = (b"%s %d\n%s\n" % (name.encode(), len(data), data) for name, data in texts.items())
    disk.create(journal.texts, pieces)
    if journal.effects.record and prepared.plan.after.installs:
        disk.create(journal.bases, dump_bases(prepared.plan.after))
    origins = {new: place_of(prepared.home, old) for old, new in journal.effects.moves.items()}
    origins = {**prepared.plan.likes, **origins}
    for step in journal.steps:
        if step.path == snapshot:
            fresh.update(_stage_snapshot(prepared, journal, step.new))
    for number, step in enumerate(journal.steps):
        tick(number, len(journal.steps))
        fresh.update(stage_step(journal, step, texts.__getitem__, origins.get(step.path)))
    draft = os.path.join(journal.stage, "journal")
    disk.create(draft, [journals.dump(journal)])
    disk.flush({*fresh, journal.texts, journal.bases, draft})
    return draft


def stage_step(
    journal: Journal, step: Step, fetch: Callable[[str], bytes], origin: str | None = None
) -> Iterator[str]:
    """Make a step's `new` and `old`. Yields what has to be flushed."""
    yield os.path.dirname(step.spare)
    if step.after == BULK:
        if step.own:
            disk.twin(journal.bases, step.new)
    elif step.after and step.after.link:
        os.symlink(step.after.link, step.new)
    elif step.after:
        like = step.place if step.before else origin
        disk.create(step.new, [fetch(step.after.digest)], step.after.mode, like)
        yield step.new
    if step.before and step.after:
        with suppress(FileNotFoundError):  # the check before the rename will see that it is gone
            disk.twin(step.place, step.old)


def _stage_snapshot(prepared: Prepared, journal: Journal, folder: str) -> list[str]:
    home, plan = prepared.home, prepared.plan
    files = {path: node for path in plan.preserve if isinstance(node := home.read(path), File)}
    files |= {change.path: change.before for change in plan.changes if change.before}
    copies = {snapshots.shelf(path): file for path, file in files.items()}
    copies[snapshots.INDEX] = File(journal.effects.dump(), 0o600)
    if isinstance(stored := home.read(RECORD), File):
        copies[RECORD] = stored

    os.mkdir(folder, 0o700)  # which keeps every copy from other users, whatever its own mode
    disk.create(f"{folder}/.gitignore", [IGNORE_ALL])
    folders = {""}
    for path in copies:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    for path in sorted(folders)[1:]:
        os.mkdir(f"{folder}/{path}", 0o700)
    # A file that is about to go can itself become the copy, which saves writing and freeing it.
    going = {
        snapshots.shelf(step.path): step.place
        for step in journal.steps
        if step.before and not step.before.link and not step.own
    }
    for path, file in copies.items():
        if path in going and _has_one_name(going[path]):
            disk.twin(going[path], f"{folder}/{path}")
        else:
            disk.create(f"{folder}/{path}", [file.data], file.mode & 0o777 | 0o400)
    disk.twin(journal.texts, f"{folder}/{snapshots.TEXTS}")
    bases = os.path.realpath(place_of(home, BASES))
    if journal.effects.record and probes.exists(bases):
        disk.twin(bases, f"{folder}/{BASES}")
    return [f"{folder}/{path}" for path in (".gitignore", *folders, *copies)]


def _has_one_name(place: str) -> bool:
    try:
        info = os.lstat(place)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return stat.S_ISREG(info.st_mode) and info.st_nlink == 1


def mend_snapshot(journal: Journal, edited: set[str], fetch: Callable[[str], bytes]) -> list[str]:
    """An edit in place has reached the snapshot's twin of the file, so make it a true copy."""
    folder = snapshot_folder(journal)
    fresh: list[str] = []
    for path in edited:
        if folder and (before := journal.effects.changes[path][0]):
            copy = f"{folder}/{snapshots.shelf(path)}"
            disk.discard(copy)
            disk.create(copy, [fetch(before.digest)], before.mode & 0o777 | 0o400)
            fresh += (copy, os.path.dirname(copy))
    return fresh


def sweep(root: str) -> None:
    """Clear away every stage. Only for when there is no journal, even after a power cut."""
    local = os.path.join(root, LOCAL)
    for name in os.listdir(local):
        if name.startswith("stage-"):
            outside = []
            # A list that is torn or missing was never flushed, so nothing was staged after it.
            listing = os.path.join(local, name, _ELSEWHERE)
            with suppress(FileNotFoundError, ValueError), open(listing, "rb") as stream:
                outside = [os.path.join(root, place) for place in json.load(stream)]
            for place in outside:
                if os.path.basename(place).startswith(f".mosaic-{name}-"):
                    disk.discard(place)
            disk.flush({os.path.dirname(place) for place in outside})  # before their list goes
            disk.discard(os.path.join(local, name))
