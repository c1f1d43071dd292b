"""What `list` finds."""

from typing import Any, NamedTuple


class Framework(NamedTuple):
    name: str
    version: str | None
    available: str | None
    source: str | None
    edited: int
    open: int
    behind: bool
    error: str | None
    """Why the source could not be asked, when it was to be."""
    held_back: bool = False
    """Whether --ref keeps it from the release that is available."""

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "version": self.version,
            "available": self.available,
            "source": self.source,
            "edited": self.edited,
            "open": self.open,
            "behind": self.behind,
            "held_back": self.held_back,
            "error": self.error,
        }


class FrameworkList(NamedTuple):
    frameworks: tuple[Framework, ...]
    how_to_start: str | None = None
    """Set when there are none."""

    @property
    def needs_user(self) -> bool:
        return any(framework.error for framework in self.frameworks)

    def to_json(self) -> dict[str, Any]:
        return {"frameworks": [framework.to_json() for framework in self.frameworks]}
