"""Text that goes from one file to another gains no readers on the way."""

import os
import sys

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes, reach
from mosaic_install.home.files import File
from mosaic_install.home.folders import upwards
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.custody import (
    Custody,
    custody_of,
    custody_once_unlinked,
    real_place,
)
from mosaic_install.plan.keeping.farm import place_beside
from mosaic_install.plan.keeping.parking import custody_of_text, note_on, source_of
from mosaic_install.system import shell


def why_apart(draft: Draft, origin: str, path: str) -> str | None:
    """Why text would not be committed at `path` exactly when it is at `origin`, if that is so."""
    held, there = _custodies(draft, origin, path)
    if held.custodian and held.is_stranded_in(there):
        return f"{held.custodian.name} keeps {source_of(draft, origin)[0]}, and not {path}"
    return _why_leaking(draft, origin, path)


def why_exposed(draft: Draft, origin: str, path: str, takes_link: bool = True) -> str | None:
    """Why a file that git leaves out cannot take another name, if that is so.

    If it is a link, that goes along if it `takes_link`. Otherwise only the text does.
    """
    file, held = draft.read(origin), custody_of_text(draft, origin)
    # A link still leads to the same place, and a private file is as private under any name.
    if not isinstance(file, File) or (file.link and takes_link):
        return None
    if not held.filter and (held.is_exposed or not held.withheld):
        return None
    if isinstance(replaced := draft.home.read(path), File) and replaced.link:
        return _leak(draft, origin, path, held, custody_once_unlinked(draft, path))
    return _why_leaking(draft, origin, path)


def link_to_take_over(draft: Draft, origin: str, path: str) -> str | None:
    """The link at a name that a moving file takes. It stays if git treats both places alike."""
    was, entry = draft.home.read(path), draft.home.record.entry(path)
    was_users = entry and entry.lies_at
    if not (isinstance(was, File) and was.link) or was_users:
        return None
    held, there = (custody_of(draft, each)._replace(is_tracked=False) for each in (origin, path))
    return was.link if held == there else None


def _custody_after_move(draft: Draft, path: str) -> Custody:
    if isinstance(replaced := draft.home.read(path), File) and replaced.link:
        return custody_once_unlinked(draft, path)
    return custody_of(draft, path)


def tell_if_left_behind(draft: Draft, origin: str, path: str) -> None:
    """Before a file moves: say how to have it kept under its new name, if it would not be."""
    file, held = draft.read(origin), custody_of_text(draft, origin)
    is_link = isinstance(file, File) and file.link
    if not held.custodian or is_link or link_to_take_over(draft, origin, path):
        return
    if held.is_stranded_in(_custody_after_move(draft, path)):
        keeper, place = held.custodian, draft.farmed.get(path) or str(draft.location(path))
        advice = f"It lies at {place}, outside {keeper.name}."
        if keeper.top in upwards(place):
            advice = f"For {keeper.name} to keep it, run `{shell.join([*keeper.add, place])}`."
        draft.notes.append(f"Your edited {origin} is {path} now. {advice}")


def hand_over(draft: Draft, origin: str, path: str) -> None:
    """`path` has received text from `origin`. The run is refused if git would gain that text."""
    if cause := _why_leaking(draft, origin, path):
        raise exposing(cause, path)
    note = note_on(draft, origin)
    if not (note and note.readers and draft.home.has(note.about)):
        confine(draft, origin, path)
        return
    # Every parked copy is closed, so what counts is who could read its file, and still can.
    if note.about != path:
        confine(draft, note.about, path)
    if isinstance(file := draft.read(path), File):
        draft.put(path, file._replace(mode=file.mode & ~_lacking(note.readers, 0o004)))


def exposing(cause: str, path: str) -> MosaicError:
    return MosaicError(
        "tracked",
        f"Your text would get into git: {cause}. Nothing was changed. Have git treat {path} as it "
        "does that file, then run this again. Or copy over the lines that may be committed.",
    )


def _why_leaking(draft: Draft, origin: str, path: str) -> str | None:
    return _leak(draft, origin, path, *_custodies(draft, origin, path))


def _leak(draft: Draft, origin: str, path: str, held: Custody, there: Custody) -> str | None:
    if not held.leaks_to(there):
        return None
    cause = held.withheld or f"is committed through {held.filter}"
    return f"{source_of(draft, origin)[0]} {cause}, and {path} would be committed as it is"


def _custodies(draft: Draft, origin: str, path: str) -> tuple[Custody, Custody]:
    held = custody_of_text(draft, origin)
    if held.custodian and not held.withheld:
        place_beside(draft, source_of(draft, origin)[0], path)
    return held, custody_of(draft, path)


def confine(draft: Draft, origin: str, path: str, moved: bool = False) -> None:
    """Close `path`, which has received text from `origin`, to those who could not read that.

    A file that has `moved` keeps its mode and group, so only the folders that it left count.
    """
    source, copy = draft.read(origin), draft.read(path)
    if not isinstance(copy, File):
        return
    if sys.platform == "win32":  # where a file's own access list decides, and moves with it
        from mosaic_install.system.win32 import is_more_open

        here, there = (real_place(draft, draft.origins.get(each, each)) for each in (origin, path))
        if not moved and (origin in draft.closed or is_more_open(there, here)):
            draft.put(path, copy._replace(mode=copy.mode & 0o700))
        return
    place, target = (os.path.realpath(draft.place(each)) for each in (origin, path))
    target = draft.farmed.get(path, target)
    if copy.link:
        target = os.path.realpath(os.path.join(os.path.dirname(draft.place(path)), copy.link))
    group = info.st_gid if (info := probes.status(target)) else os.getegid()
    closed = 0
    if not moved:
        closed = _barred(place, 0o004, group)
        if isinstance(source, File):  # which this very run may make, or close
            closed |= _lacking(source.mode, 0o004)
    shared = os.path.commonpath([os.path.dirname(place), os.path.dirname(target)])
    while (place := os.path.dirname(place)) != shared:
        closed |= _barred(place, 0o001, group)
    # Root would give a new file to its folder's owner, who may be one of those.
    ids = source.ids if isinstance(source, File) and reach.is_wary() and closed & 0o007 else None
    if ids and (copy.ids is None or ids[0] == 0):
        draft.put(path, copy._replace(mode=copy.mode & ~closed, ids=ids))
    elif copy.mode & closed:
        draft.put(path, copy._replace(mode=copy.mode & ~closed))


def _barred(place: str, right: int, group: int) -> int:
    """The mode bits, in a file of `group`, of those who lack a right to a place."""
    if (info := probes.status(place)) is None:
        return 0
    is_alike = info.st_gid == group or info.st_mode & right
    return _lacking(info.st_mode, right) | (0 if is_alike else 0o070)


def _lacking(mode: int, right: int) -> int:
    return (0 if mode & right << 3 else 0o070) | (0 if mode & right else 0o007)
