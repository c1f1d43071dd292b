"""What an open item is, and the notes on the files that are parked."""

from typing import Any, NamedTuple

from mosaic_install.home.files import is_inside
from mosaic_install.home.paths import PARKING_NOTES
from mosaic_install.home.record import damaged
from mosaic_install.home.view import Home

REWORDED = "(reworded: yields to the current text where they differ)"
"""Ends the heading over a lifted block that rewords shipped text, until the user settles it."""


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


class ParkingNote(NamedTuple):
    about: str
    """The path that the file belongs at."""
    reason: str
    base: str | None = None
    """The digest of the shipped text that it descends from, if that is known."""
    legacy_path: str | None = None
    """Where it lay in a legacy home, if it is on the checklist for that home's migration."""
    kept_whole: bool = False
    """Lifting it has lost a statement, so it can only go back to its own path."""

    def to_json(self) -> dict[str, object]:
        optional = {"base": self.base, "legacy_path": self.legacy_path, "whole": self.kept_whole}
        given = {key: value for key, value in optional.items() if value}
        return {"about": self.about, "reason": self.reason, **given}


def parked(home: Home) -> dict[str, ParkingNote]:
    """The parked files. Whatever else lies beside them is the user's own."""
    return {
        path: note for folder in PARKING_NOTES for path, note in parked_in(home, folder).items()
    }


def parked_in(home: Home, folder: str) -> dict[str, ParkingNote]:
    listing = PARKING_NOTES[folder]
    if not home.has(listing):
        return {}
    try:
        return {path: _note(folder, path, fields) for path, fields in home.json(listing).items()}
    except (KeyError, TypeError, ValueError, AttributeError):
        raise damaged(home.place(listing), "it does not list parked files") from None


def _note(folder: str, path: str, fields: dict[str, Any]) -> ParkingNote:
    note = ParkingNote(
        fields["about"],
        str(fields["reason"]),
        fields.get("base"),
        fields.get("legacy_path"),
        bool(fields.get("whole")),
    )
    paths = (path, note.about, note.legacy_path or path)
    is_safe = path.startswith(f"{folder}/") and all(map(is_inside, paths))
    if not is_safe or not (note.base is None or note.base.isalnum()):
        raise ValueError(path)
    return note
