"""Which settings head a stanza, as `interface eth0` does, though no syntax says so."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from mosaic_install.text.settings.closers import indent_width
from mosaic_install.text.settings.entries import Entry
from mosaic_install.text.settings.reading import is_assignment

_KNOWN_HEADS = ("interface", "profile", "ssid", "listener", "connection", "account")
"""Those of dhcpcd, Mosquitto and msmtp. Each lasts until the next, whatever the layout."""


def is_plain(entry: Entry) -> bool:
    """Whether it is written `key value`, as every head is."""
    return entry.kind == "setting" and not is_assignment(entry.lines)


def is_known_head(entry: Entry) -> bool:
    """It is followed by one name, or a listener's port and address. ntp's `interface` has more."""
    is_named = entry.key == "listener" or " " not in entry.value or entry.value.startswith('"')
    return entry.key in _KNOWN_HEADS and is_named and is_plain(entry)


def is_head(entry: Entry, below: Entry) -> bool:
    """`below` is the next entry in force."""
    is_indented = indent_width(entry.lines) < indent_width(below.lines)
    return is_known_head(entry) or (is_indented and is_plain(entry))


def has_head(entries: Iterable[Entry]) -> bool:
    settings = [entry for entry in entries if entry.kind == "setting"]
    return any(map(is_head, settings, settings[1:] + settings[-1:]))


def alternating_heads(settings: Sequence[Entry]) -> set[str]:
    """The keys that head alike stanzas, as `job` does in `job a, user x, job b, user y`."""
    if any(entry.key == below.key for entry, below in pairwise(settings)):
        return set()  # it is a list
    found = set()
    last_seen: dict[str, int] = {}
    last_head = 0
    for place, (entry, below) in enumerate(pairwise(settings)):
        previous = last_seen.get(entry.key, -1)
        # No other head came since its key was last seen, but the key of the next line did.
        if last_head <= previous < last_seen.get(below.key, -1) and is_plain(entry):
            found.add(entry.key)
            last_head = place
        last_seen[entry.key] = place
    return found
