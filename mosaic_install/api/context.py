"""What every job is given: the home, and how to reach whoever is waiting."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from mosaic_install.sources.source import Source

Progress = Callable[[str, int, int], None]


class Context(NamedTuple):
    root: str
    progress: Progress
    interactive: bool
    source: "Source | None" = None
    """Stands in for the home's own source, as an author's unreleased work does in the matrix."""
    approve: Callable[[str, str], bool] | None = None

    def in_home(self, typed: str) -> str:
        """A path from the top of the home, given one from there or from the current folder."""
        is_from_here = os.path.lexists(typed) or not os.path.lexists(f"{self.root}/{typed}")
        inside = self._inside(os.path.abspath(typed)) if is_from_here else None
        return os.path.normpath(inside or typed).replace(os.sep, "/")

    def _inside(self, location: str) -> str | None:
        folder, name = os.path.split(location)
        for resolved in (os.path.normpath, os.path.realpath):
            place, root = resolved(folder), resolved(self.root)
            if (place + os.sep).startswith(root + os.sep):
                return os.path.relpath(os.path.join(place, name), root)
        return None
