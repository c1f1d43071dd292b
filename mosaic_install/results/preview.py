"""What a release brings, beyond the list of its files."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Group(NamedTuple):
    """The files of one skill or folder that a run acts on."""

    folder: str
    """Empty for the home's own."""
    kind: str
    change: str
    """For a skill: `new`, `removed`, `renamed`, `changed`, or `kept` as the user had it."""
    actions: Mapping[str, int]
    former: str | None = None
    """The folder that a renamed skill had."""

    def to_json(self) -> dict[str, Any]:
        return {
            "folder": self.folder,
            "kind": self.kind,
            "change": self.change,
            "actions": dict(self.actions),
            "from": self.former,
        }


class ChangelogEntry(NamedTuple):
    framework: str | None
    file: str
    version: str
    title: str
    text: str

    def to_json(self) -> dict[str, Any]:
        return {
            "framework": self.framework,
            "file": self.file,
            "version": self.version,
            "title": self.title,
            "text": self.text,
        }


class Runnable(NamedTuple):
    """Something that can run, or is allowed, and was not before."""

    kind: str
    path: str
    key: str | None
    """Where in a settings file it is. None for a script."""
    detail: str

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "path": self.path, "key": self.key, "detail": self.detail}


class HiddenText(NamedTuple):
    path: str
    lines: tuple[int, ...]
    """In the file as the release ships it."""
    characters: tuple[str, ...]
    """Such as `U+202E`."""

    def to_json(self) -> dict[str, Any]:
        return {"path": self.path, "lines": list(self.lines), "characters": list(self.characters)}


class Preview(NamedTuple):
    summary: tuple[Group, ...] = ()
    changelog: tuple[ChangelogEntry, ...] = ()
    can_run: tuple[Runnable, ...] = ()
    hidden_unicode: tuple[HiddenText, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "summary": [group.to_json() for group in self.summary],
            "changelog": [entry.to_json() for entry in self.changelog],
            "can_run": [runnable.to_json() for runnable in self.can_run],
            "hidden_unicode": [hidden.to_json() for hidden in self.hidden_unicode],
        }
