"""Parking: a file that cannot stay where it is goes to `.review/`, whole, as an open item."""

import itertools
import os
import posixpath
import re
from collections.abc import Iterable, Mapping

from mosaic_install.home.files import Blob, File, Obstacle, digest
from mosaic_install.home.items import ParkingNote, parked, parked_in
from mosaic_install.home.paths import (
    LOCAL,
    PARKED_SUFFIX,
    PARKING_IGNORES,
    PARKING_NOTES,
    REVIEW,
    shortened,
)
from mosaic_install.home.view import Home, blocked
from mosaic_install.plan.draft import PRIVATE_FILE, PRIVATE_FOLDER, Draft, parents

_BASES = f"{LOCAL}/parked"
"""Holds the base of each parked file, so that putting it back can be a merge."""


def park(
    draft: Draft, origin: str, data: bytes, about: str, reason: str, base: Blob | None = None
) -> str:
    """Keep `data`, which stood at `origin`, for review. Returns the parked path."""
    if any(map(draft.has, parents(f"{REVIEW}/{origin}"))) and not draft.has(REVIEW):
        origin = origin.replace("/", "-")  # a parked file has the name that it needs for a folder
    stem, suffix = posixpath.splitext(shortened(f"{REVIEW}/{origin}"))
    for number in itertools.count(1):
        path = f"{stem}-{number}{suffix}" if number > 1 else stem + suffix
        path += PARKED_SUFFIX
        node = draft.read(path)
        if isinstance(node, File) and node.data == data and path in notes(draft):
            return path
        if node is None and not draft.record.entry(path):
            break
        if isinstance(node, Obstacle) and node.path != path:  # no other number would get past it
            raise blocked(node)
    draft.folders[REVIEW] = PRIVATE_FOLDER
    draft.put(path, File(data, PRIVATE_FILE))
    if base:
        _keep_base(draft, base)
    notes(draft)[path] = ParkingNote(about, reason, base.digest if base else None)
    return path


def keep_parked(draft: Draft, earlier: Mapping[str, ParkingNote]) -> None:
    """Every file that was parked and is still there stays an open item, with its base."""
    for path, note in {**earlier, **notes(draft)}.items():
        if draft.has(path):
            draft.folders[path.partition("/")[0]] = PRIVATE_FOLDER
            notes(draft)[path] = note
            if base := base_of(draft.home, note):
                _keep_base(draft, Blob.of(base))


def _keep_base(draft: Draft, base: Blob) -> None:
    draft.put(f"{_BASES}/{base.digest}", File(base.read(), PRIVATE_FILE))


def name_in_review(path: str) -> str:
    """A file outside the home gets a name that no file in the home can be mistaken for."""
    return f"recovered/{os.path.basename(path)}" if os.path.isabs(path) else path


def unpark(draft: Draft, path: str) -> None:
    notes(draft).pop(path, None)
    draft.remove(path)


def notes(draft: Draft) -> dict[str, ParkingNote]:
    """The draft's notes on parked files. They are written once, by `write_notes`."""
    if draft.parking is None:
        draft.parking = parked(draft)
    return draft.parking


def base_of(home: Home, note: ParkingNote) -> bytes | None:
    node = home.read(f"{_BASES}/{note.base}") if note.base else None
    return node.data if isinstance(node, File) and digest(node.data) == note.base else None


def write_notes(draft: Draft) -> None:
    if draft.parking is None:
        return
    written = parked(draft)
    current = {path: note for path, note in draft.parking.items() if draft.has(path)}
    draft.parking = None
    if not current and not written:
        return
    for folder in PARKING_NOTES:
        _list_in(draft, folder, current)
    needed = {note.base for note in current.values()}
    for name in draft.names(_BASES):
        if name not in needed:
            draft.remove(f"{_BASES}/{name}")


def _list_in(draft: Draft, folder: str, current: Mapping[str, ParkingNote]) -> None:
    written = parked_in(draft, folder)
    here = {path: note for path, note in current.items() if path.startswith(f"{folder}/")}
    if here or written:
        listing, ignore = PARKING_NOTES[folder], PARKING_IGNORES[folder]
        draft.write_json(listing, {path: note.to_json() for path, note in here.items()})
        own = [ignore, listing]
        _ignore(draft, ignore, wanted=[*own, *here] if here else [], known=[*own, *written])


def _ignore(draft: Draft, ignore: str, wanted: Iterable[str], known: Iterable[str]) -> None:
    """Keep parked files from git by name, since their folder may hold the user's own files too."""
    patterns = dict.fromkeys(map(_pattern, wanted))
    obsolete = set(map(_pattern, known)) - patterns.keys()
    lines = [line for line in (draft.data(ignore) or b"").splitlines() if line not in obsolete]
    present = set(lines)
    lines += (pattern for pattern in patterns if pattern not in present)
    if lines == (draft.data(ignore) or b"").splitlines():
        return
    if lines:
        draft.write(ignore, b"\n".join(lines) + b"\n")
    else:
        draft.remove(ignore)


def _pattern(path: str) -> bytes:
    escaped = re.sub(r"[][*?\\ ]", r"\\\g<0>", path[path.index("/") :])
    return escaped.encode(errors="surrogateescape")
