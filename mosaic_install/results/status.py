"""What `status` finds."""

from typing import Any, NamedTuple

from mosaic_install.results.report import OpenItem


class LayerStamp(NamedTuple):
    name: str
    stamp: int | None
    expected: int
    framework: str | None = None

    def to_json(self) -> dict[str, Any]:
        row = {"name": self.name, "stamp": self.stamp, "expected": self.expected}
        return _with_framework(row, self.framework)


class EditedFile(NamedTuple):
    path: str
    owner: str
    change: str
    replaced: bool
    """Whether the next upgrade would replace it."""
    framework: str | None = None

    def to_json(self) -> dict[str, Any]:
        row = {"path": self.path, "owner": self.owner, "change": self.change}
        return _with_framework(row, self.framework)


class LinkedFile(NamedTuple):
    runtime: str
    path: str
    state: str
    reason: str | None

    def to_json(self) -> dict[str, Any]:
        return {
            "runtime": self.runtime,
            "path": self.path,
            "state": self.state,
            "reason": self.reason,
        }


class FrameworkStanding(NamedTuple):
    name: str | None
    version: str | None
    available: str | None
    behind: bool
    held_back: bool = False
    """Whether --ref keeps it from the release that is available."""

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "version": self.version,
            "available": self.available,
            "behind": self.behind,
            "held_back": self.held_back,
        }


class Status(NamedTuple):
    home: str
    framework: str | None
    version: str | None
    available: str | None
    """These three are those of a home's only framework."""
    why_behind: str | None
    frameworks: tuple[FrameworkStanding, ...]
    layers: tuple[LayerStamp, ...]
    edited: tuple[EditedFile, ...]
    open: tuple[OpenItem, ...]
    links: tuple[LinkedFile, ...]
    notes: tuple[str, ...]
    needs_user: bool
    state_dir: str | None = None

    @property
    def behind(self) -> bool:
        return self.why_behind is not None

    def to_json(self) -> dict[str, Any]:
        return {
            "home": self.home,
            **({"state_dir": self.state_dir} if self.state_dir else {}),
            "framework": self.framework,
            "version": self.version,
            "available": self.available,
            "behind": self.behind,
            "frameworks": [framework.to_json() for framework in self.frameworks],
            "layers": [layer.to_json() for layer in self.layers],
            "edited": [file.to_json() for file in self.edited],
            "open": [item.to_json() for item in self.open],
            "links": [link.to_json() for link in self.links],
            "notes": list(self.notes),
        }


def _with_framework(row: dict[str, Any], framework: str | None) -> dict[str, Any]:
    """A row names its framework only in a home of several."""
    return {**row, "framework": framework} if framework else row
