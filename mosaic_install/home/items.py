"""Open items: what waits for the user. They are read off the home, so they never go stale."""

import shlex
from typing import NamedTuple

from mosaic_install.home.files import File, Obstacle, is_inside
from mosaic_install.home.paths import PARKED, REVIEW
from mosaic_install.home.record import Entry, damaged
from mosaic_install.home.view import Home
from mosaic_install.text.encoding import decode

REWORDED = "(reworded: yields to the current text where they differ)"
"""Ends the heading over a lifted block that rewords shipped text, until the user settles it."""


class OpenItem(NamedTuple):
    path: str
    kind: str
    """A `Waiting` value, or `leftover`, `reworded` or `parked`."""
    reason: str
    about: str
    """The managed file that the item concerns."""

    @property
    def next(self) -> str:
        return f"mosaic resolve {shlex.quote(self.path)}"


def open_items(home: Home) -> list[OpenItem]:
    items = []
    files = home.install.files if home.install else {}
    for path, entry in files.items():
        if entry.waiting:
            items.append(OpenItem(path, entry.waiting, _why_waiting(home, path, entry), path))
    for overrides, path in {e.overrides: p for p, e in files.items() if e.overrides}.items():
        node = home.read(overrides)
        if isinstance(node, File) and REWORDED in (decode(node.data) or ""):
            reason = f"You reworded text of {path}. Your wording yields to it until you confirm it."
            items.append(OpenItem(overrides, "reworded", reason, path))
    for path, successor in (home.install.leftovers if home.install else {}).items():
        if home.read(path):
            reason = f"{successor} replaces this file. Yours stays, since others may use it."
            items.append(OpenItem(path, "leftover", reason, successor))
    items += (item for item in parked(home).values() if home.has(item.path))
    return sorted(items)


def parked(home: Home) -> dict[str, OpenItem]:
    """The files parked in `review/`. Whatever else lies there is the user's own."""
    if not home.has(PARKED):
        return {}
    try:
        items = {
            path: OpenItem(path, "parked", str(note["reason"]), note["about"])
            for path, note in home.json(PARKED).items()
        }
        if all(
            p.startswith(f"{REVIEW}/") and is_inside(f"{p}/{i.about}") for p, i in items.items()
        ):
            return items
    except (KeyError, TypeError):
        pass
    raise damaged(f"{home.root}/{PARKED}", "it does not list parked files")


def _why_waiting(home: Home, path: str, entry: Entry) -> str:
    match entry.waiting:
        case "conflict":
            return "You and the release changed the same text. Your file stays as you had it."
        case "unknown-base":
            return "It is not certain which release this file came from. It stays as you had it."
        case "taken" if entry.at:
            return f"The release renames {entry.at} to this name, which you use. Both stay."
        case "taken":
            return "The release now ships a file of this name. Yours stays as you had it."
        case "script":
            return "This script is like none that was shipped. It stays, since others may call it."
    obstacles = (home.read(place) for place in (path, entry.at or path))
    if obstacle := next((node for node in obstacles if isinstance(node, Obstacle)), None):
        return f"{obstacle}. Move it out of the way."
    return "What stood in this file's way is gone."
