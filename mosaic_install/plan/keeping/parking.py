"""Parking: a file that cannot stay where it is goes to `.review/`, whole, as an open item."""

import itertools
import os
import posixpath
from collections.abc import Mapping

from mosaic_install.home.files import MAX_FILE_BYTES, Blob, File, LocalText, Obstacle, digest
from mosaic_install.home.items import ParkingNote, parked
from mosaic_install.home.paths import PARKED_SUFFIX, REVIEW, shortened
from mosaic_install.home.view import blocked
from mosaic_install.masking import has_secret
from mosaic_install.plan.draft import PRIVATE_FILE, PRIVATE_FOLDER, Draft, parents
from mosaic_install.plan.keeping.custody import (
    Custody,
    custody_of,
    custody_of_source,
    is_closed,
    link_mark,
)
from mosaic_install.plan.keeping.farm import place_beside
from mosaic_install.plan.model import FileReport
from mosaic_install.system.modes import HAS_MODES, OTHERS_READ
from mosaic_install.text.encoding import decode, encode_verbatim, verbatim

_TAG_LENGTH = 6
_FIRST_STAND_IN = 10**8
_LONGEST_BASE = MAX_FILE_BYTES // 8
"""A note has to stay within the limit for a file, and a byte may take six in JSON."""


def park(
    draft: Draft,
    origin: str,
    data: bytes,
    about: str,
    reason: str,
    base: Blob | None = None,
    read_from: str | None = None,
) -> str:
    """Keep `data` for review, under the name `origin`. Returns the parked path.

    `read_from` is the file that held it, if that had another name.
    """
    held_in = read_from or origin
    source, is_private = source_of(draft, held_in)
    if any(map(draft.has, parents(f"{REVIEW}/{origin}"))) and not draft.has(REVIEW):
        origin = origin.replace("/", "-")  # a parked file has the name that it needs for a folder
    stem, suffix = posixpath.splitext(shortened(f"{REVIEW}/{origin}"))
    held = custody_of_text(draft, held_in)
    is_secret = not held.is_tracked and has_secret(decode(data) or "")
    is_committed = held.custodian and not (held.withheld or held.filter or is_secret)
    if is_committed:  # two clones may park different copies of one file
        stem += f"-{digest(data)[:_TAG_LENGTH]}"
    for number in itertools.count(1):
        path = f"{stem}-{number}{suffix}" if number > 1 else stem + suffix
        path += PARKED_SUFFIX
        node = draft.read(path)
        if isinstance(node, File) and node.data == data and path in draft.parked_notes():
            return path
        if node is None and not draft.record.entry(path):
            break
        if isinstance(node, Obstacle) and node.path != path:  # no other number would get past it
            raise blocked(node)
    if is_committed:
        place_beside(draft, source, path)
    draft.folders[REVIEW] = PRIVATE_FOLDER
    draft.put(path, File(data, PRIVATE_FILE))
    text = base.read() if base else None
    if text and len(text) > _LONGEST_BASE:
        text = None
    if text and isinstance(base, LocalText):  # the note may be committed
        text = _without_lost_answers(text, base, data)
    earlier = note_on(draft, held_in)
    linked_to = None if held.is_exposed else link_mark(draft, source)
    draft.parked_notes()[path] = ParkingNote(
        about,
        reason,
        text,
        source=source,
        is_private=is_private,
        has_secret=is_secret,
        readers=_readers(draft, held_in, about),
        linked_to=earlier.linked_to if earlier else linked_to,
    )
    return path


def _readers(draft: Draft, held_in: str, about: str) -> int:
    """None count for a file from another folder, which may have been a closed one."""
    place = draft.origins.get(held_in, held_in)
    file, is_beside = draft.home.read(place), posixpath.dirname(place) == posixpath.dirname(about)
    return file.mode & OTHERS_READ if HAS_MODES and is_beside and isinstance(file, File) else 0


def park_copy(
    draft: Draft,
    path: str,
    data: bytes,
    reason: str,
    base: Blob | None = None,
    read_from: str | None = None,
) -> None:
    """Park and report one text of a file that stays where it is."""
    place = park(draft, path, data, path, reason, base, read_from)
    draft.report(FileReport(place, "user", "park", reason, yours=True))


def _without_lost_answers(text: bytes, base: LocalText, data: bytes) -> bytes:
    """A filled-in line that the user has since changed or deleted may hold a secret.

    It gives way to the template's line, since a base that does not parse cannot be merged by key.
    """
    from mosaic_install.merge.diff import edits
    from mosaic_install.release.templates import PLACEHOLDER

    filled = verbatim(text)
    if filled is None:
        return text
    template = (decode(base.shareable.read()) if base.shareable else "") or ""
    shown = f"{template}\n{decode(data) or ''}"
    known = {line.strip() for line in shown.split("\n")}
    # A number parses in every format. One that the user wrote would hide their edit.
    stand_in = next(
        each for each in map(str, itertools.count(_FIRST_STAND_IN)) if each not in shown
    )
    lines, unfilled = filled.split("\n"), PLACEHOLDER.sub(stand_in, template).split("\n")
    twins: dict[int, str] = {}
    for start, end, new_start, new_end in edits([line.rstrip("\r") for line in lines], unfilled):
        if end - start == new_end - new_start and template:
            twins.update(enumerate(unfilled[new_start:new_end], start))
    kept = (
        line if line.strip() in known else twins.get(number, "(filled in)")
        for number, line in enumerate(lines)
    )
    return encode_verbatim("\n".join(kept), text)


def follow_moves_with_parked(draft: Draft, moves: Mapping[str, str]) -> None:
    """A copy that was parked earlier belongs where its file has moved to.

    One with no base may be a file of the user's that only had the same name.
    """
    notes = draft.parked_notes()
    for path, note in parked(draft.home).items():
        if note.base is not None and note.about in moves and path in notes:
            notes[path] = notes[path]._replace(about=moves[note.about])


def source_of(draft: Draft, path: str) -> tuple[str, bool]:
    """The file in which the user wrote what a path holds, and whether that one is private."""
    if note := note_on(draft, path):
        return note.source or note.about, note.is_private
    path = draft.origins.get(path, path)
    if os.path.isabs(path):  # a harness's file, which is no part of what the home commits
        return name_in_review(path), True
    return path, is_closed(draft, path)


def note_on(draft: Draft, path: str) -> ParkingNote | None:
    path = draft.origins.get(path, path)
    return draft.parked_notes().get(path) or draft.unparked.get(path)


def custody_of_text(draft: Draft, path: str) -> Custody:
    note = note_on(draft, path)
    return custody_of_source(draft, note) if note else custody_of(draft, *source_of(draft, path))


def keep_parked(draft: Draft, earlier: Mapping[str, ParkingNote]) -> None:
    """Every file that was parked and is still there stays an open item."""
    for path, note in {**earlier, **draft.parked_notes()}.items():
        if draft.has(path):
            draft.folders[path.partition("/")[0]] = PRIVATE_FOLDER
            draft.parked_notes()[path] = note


def name_in_review(path: str) -> str:
    """A file outside the home gets a name that no file in the home can be mistaken for."""
    return f"recovered/{os.path.basename(path)}" if os.path.isabs(path) else path


def unpark(draft: Draft, path: str) -> None:
    if note := draft.parked_notes().pop(path, None):
        draft.unparked[path] = note
        draft.unfarmed.add(path)
    draft.remove(path)
