"""How to start a harness with the contract."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Launch(NamedTuple):
    dry_run: bool
    command: tuple[str, ...]
    env: Mapping[str, str]
    """The variables to add to the environment."""
    writes: tuple[str, ...]
    linked: str | None
    stale: bool
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "dry_run": self.dry_run,
            "command": list(self.command),
            "env": dict(self.env),
            "writes": list(self.writes),
            "linked": self.linked,
            "stale": self.stale,
        }
