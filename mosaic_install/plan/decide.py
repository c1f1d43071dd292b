"""The decision for one file: a table of its owner, its base, the live file and the release."""

from typing import Literal

from mosaic_install.home.files import Blob
from mosaic_install.home.record import REPLACED, Entry, Owner
from mosaic_install.text.encoding import same

Decision = Literal[
    "leave",  # nothing to do
    "add",  # install it
    "bring back",  # install it again, and say so
    "stay deleted",
    "update",  # unedited, so it takes the new text
    "rescue",  # lift or park the user's text, then replace the file
    "merge",
    "hold",  # there is no base to merge from, so it waits for the user
    "remove",
    "keep",  # no longer shipped, but the user's text is in it
]


def decide(owner: Owner, base: Blob | None, live: Blob | None, new: Blob | None) -> Decision:
    """None is absent: no known base, no file in the home, not in the release."""
    if live is None:
        if new is None:
            return "leave"
        if base is None:
            return "add"
        return "bring back" if owner in REPLACED else "stay deleted"
    if owner == "user":
        return "leave"
    if new is None:
        return "remove" if base and _alike(base, live) else "keep"
    if base == live:
        return "leave" if base == new else "update"
    if _alike(new, live):
        return "leave"
    if base and _alike(base, live):
        return "update"
    if owner in REPLACED:
        return "rescue"
    return "merge" if base else "hold"


def matches(shipped: Blob, live: bytes) -> bool:
    """Whether a file is the shipped text, however it was saved."""
    return _alike(shipped, Blob.of(live))


def is_unedited(entry: Entry, live: bytes) -> bool:
    """Whether a file is its base or the installed release's text, with nothing of the user's."""
    return any(text and matches(text, live) for text in (entry.base, entry.shipped))


def _alike(shipped: Blob, live: Blob) -> bool:
    return shipped == live or same(shipped.read(), live.read())
