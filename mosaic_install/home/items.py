"""What an open item is, and the notes on the files that are parked."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mosaic_install.home.files import File, is_inside
from mosaic_install.home.paths import LOCAL_NOTES, OLD_NOTES, PARKING_IGNORES, SHARED_NOTES
from mosaic_install.home.record import damaged
from mosaic_install.home.view import Home
from mosaic_install.remembering import remembered

REWORDED = "(reworded: yields to the current text where they differ)"
"""Ends the heading over a lifted block that rewords shipped text, until the user settles it."""
UNTITLED = "Other rules"
"""The heading for lifted blocks that had none."""
OVERRIDES_TITLE = "Your rules for {}"
"""The title of a new overrides file, with the path of the file that it overrides."""
WHY_RETIRED = "The release no longer uses this file, and your edits are in it."


def has_reworded_heading(text: str) -> bool:
    """The marker counts only in a heading: elsewhere, as in a code fence, it is the user's text."""
    if REWORDED not in text:
        return False
    from mosaic_install.text.markdown import split

    return any(block.level and REWORDED in block.text for block in split(text))


class OpenItem(NamedTuple):
    """Something that waits for the user."""

    path: str
    kind: str
    reason: str
    about: str
    """The managed file that the item concerns."""
    next: str
    """The command that deals with it."""
    framework: str | None = None
    """The one to have in focus while it is settled."""


def open_item(home: Home, path: str, kind: str, reason: str, about: str) -> OpenItem:
    return OpenItem(path, kind, reason, about, home.command_on("resolve", path), home.focus)


class ParkingNote(NamedTuple):
    about: str
    """The path that the file belongs at."""
    reason: str
    base: bytes | None = None
    """The shipped text that it descends from, if that is known."""
    legacy_path: str | None = None
    """Where it lay in a legacy home, if it is on the checklist for that home's migration."""
    kept_whole: bool = False
    """Lifting it has lost a statement, so it can only go back to its own path."""
    source: str | None = None
    """The file that it came from, which decides whether git gets it. Old lists do not say."""
    is_private: bool = False
    """Only its owner could read that file."""
    has_secret: bool = False
    """It holds a secret answer that git did not have, so it never goes to git."""
    readers: int = 0
    """The mode bits by which that file's group and others could read it, where that is known."""
    linked_to: str | None = None
    """If that file was a link to a place that git did not see, a mark of that place."""


def parked(home: Home) -> dict[str, ParkingNote]:
    """The parked files. Whatever else lies beside them is the user's own."""
    return listed_notes(home) | dict(note_files(home).values())


def note_files(home: Home) -> dict[str, tuple[str, ParkingNote]]:
    """Each file that holds a note, with the parked path and the note."""
    found = {}
    for folder in (SHARED_NOTES, LOCAL_NOTES):
        for file in (f"{folder}/{name}" for name in home.names(folder) if name.isalnum()):
            if isinstance(node := home.read(file), File):
                with _reading(home, file):
                    found[file] = _load_note(node.data)
    return found


def listed_notes(home: Home) -> dict[str, ParkingNote]:
    """The notes in an older mosaic's one list."""
    listing = home.json(OLD_NOTES) if home.has(OLD_NOTES) else {}
    with _reading(home, OLD_NOTES):
        return dict(
            _checked(path, ParkingNote(fields["about"], str(fields["reason"])))
            for path, fields in listing.items()
        )


def dump_note(path: str, note: ParkingNote) -> bytes:
    """One line, so that git neither converts the base nor takes the note for a renamed file."""
    optional = {
        "legacy_path": note.legacy_path,
        "whole": note.kept_whole,
        "private": note.is_private,
        "secret": note.has_secret,
        "readers": note.readers,
        "linked_to": note.linked_to,
    }
    fields = {"path": path, "from": note.source, "about": note.about, "reason": note.reason}
    base = {} if note.base is None else {"base": note.base.decode(errors="surrogateescape")}
    given = {key: value for key, value in optional.items() if value}
    return json.dumps({**fields, **given, **base}).encode() + b"\n"


@remembered(None)  # a run reads every note several times
def _load_note(data: bytes) -> tuple[str, ParkingNote]:
    fields = json.loads(data)
    note = ParkingNote(
        fields["about"],
        str(fields["reason"]),
        fields["base"].encode(errors="surrogateescape") if "base" in fields else None,
        fields.get("legacy_path"),
        bool(fields.get("whole")),
        fields["from"],
        bool(fields.get("private")),
        bool(fields.get("secret")),
        int(fields.get("readers", 0)),
        fields.get("linked_to"),
    )
    return _checked(fields["path"], note)


def _checked(path: str, note: ParkingNote) -> tuple[str, ParkingNote]:
    """A note may come from another clone, so it must not lead out of the home or into git."""
    paths = (path, note.about, note.legacy_path or path, note.source or path)
    is_gits = any(part.rstrip(". ") == ".git" for each in paths for part in each.lower().split("/"))
    if is_gits or path.partition("/")[0] not in PARKING_IGNORES or not all(map(is_inside, paths)):
        raise ValueError(path)
    return path, note


@contextmanager
def _reading(home: Home, file: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
        raise damaged(home.place(file), "it does not list parked files") from None
