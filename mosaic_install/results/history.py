"""The runs that changed a home."""

from typing import Any, NamedTuple

RECENT = 20
"""How many runs are listed, unless all are asked for."""


class HistoryEntry(NamedTuple):
    number: int
    time: str
    command: str
    from_version: str | None
    to_version: str | None
    files: int
    snapshot: str | None
    undoes: int | None
    framework: str | None = None
    """The name of a home's only framework. In a home of several, the versions have the names."""

    def to_json(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "time": self.time,
            "command": self.command,
            "framework": self.framework,
            "from": self.from_version,
            "to": self.to_version,
            "files": self.files,
            "snapshot": self.snapshot,
            "undoes": self.undoes,
        }


class History(NamedTuple):
    entries: tuple[HistoryEntry, ...]
    """Newest first."""
    total: int
    verified: bool
    damage: str | None

    def to_json(self) -> dict[str, Any]:
        return {
            "entries": [entry.to_json() for entry in self.entries],
            "total": self.total,
            "verified": self.verified,
            "damage": self.damage,
        }
