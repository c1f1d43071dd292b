"""What `merge-file` makes of three versions."""

from typing import Any, NamedTuple


class MergeConflict(NamedTuple):
    base: str
    mine: str
    new: str
    line: int
    """In the user's file, from 1."""

    def to_json(self) -> dict[str, Any]:
        return {"base": self.base, "mine": self.mine, "new": self.new, "line": self.line}


class Merge(NamedTuple):
    dry_run: bool
    path: str
    closer: bool
    conflicts: tuple[MergeConflict, ...]
    data: bytes
    """The merged file, with markers around any conflicts."""
    stdout: bool
    result: str | None
    """The same as text, when `stdout` asks for it and the file is not binary."""
    is_whole: bool = False
    """The versions cannot be mixed: they are one conflict, and `data` is the user's file."""

    def to_json(self) -> dict[str, Any]:
        data = {
            "dry_run": self.dry_run,
            "path": self.path,
            "closer": self.closer,
            "conflicts": [conflict.to_json() for conflict in self.conflicts],
        }
        return {**data, "result": self.result} if self.stdout else data
