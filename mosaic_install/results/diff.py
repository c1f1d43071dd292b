"""The user's edits, as `diff` shows them."""

from typing import Any, NamedTuple


class FileDiff(NamedTuple):
    path: str
    diff: str


class Diff(NamedTuple):
    files: tuple[FileDiff, ...]

    def to_json(self) -> dict[str, Any]:
        return {"files": [{"path": file.path, "diff": file.diff} for file in self.files]}
