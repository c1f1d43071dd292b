"""The parts of a settings file, which between them hold every character of it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

Address = tuple[str, ...]

_RECORDS = ("[[", "[Address]", "[Route]", "[RoutingPolicyRule]", "[Peer]", "[WireGuardPeer]")
"""How the headers of records begin in TOML, systemd's networks and WireGuard."""


class Entry(NamedTuple):
    kind: Literal["setting", "default", "comment", "section", "block"]
    """A `default` is a setting that is commented out, and a blank line is a `comment`.

    A `section` lasts until the next one, and a `block` until its own end.
    """
    lines: str
    """As written. For a section or block, only its header."""
    key: str = ""
    """In one spelling for all that mean the same."""
    value: str = ""
    note: str = ""
    """The comment after a value or header."""
    children: tuple["Entry", ...] = ()
    closing: str = ""

    @property
    def text(self) -> str:
        if not self.children:
            return self.lines + self.closing
        return self.lines + "".join(child.text for child in self.children) + self.closing

    @property
    def without_note(self) -> str:
        return self.lines.rstrip().removesuffix(self.note).rstrip()

    @property
    def has_value(self) -> bool:
        return self.kind in ("setting", "default")

    @property
    def encloses(self) -> bool:
        return self.kind in ("section", "block")

    @property
    def is_record(self) -> bool:
        """A section of which a file may have many with one name."""
        return self.kind == "section" and self.key.startswith(_RECORDS)

    @property
    def name(self) -> str:
        """What tells a section or block from those beside it. nginx calls many just `server`."""
        if self.key != "server":
            return self.key
        given = {child.key: child.value for child in self.children[::-1] if child.kind == "setting"}
        return f"server {given.get('server_name') or given.get('listen', '')}".rstrip()


def walk(parent: Entry, address: Address = ()) -> Iterator[tuple[Address, Entry]]:
    """Each entry in order, with the names of the sections and blocks around it."""
    for entry in parent.children:
        yield address, entry
        if entry.children:
            yield from walk(entry, (*address, entry.name))
