"""Where a home's files lie: the live ones, and those that mosaic keeps."""

import os
from typing import NamedTuple

from mosaic_install.home import reach
from mosaic_install.home.paths import is_state


class Site(NamedTuple):
    """A home's folder and its state folder, both absolute.

    A path such as `.mosaic/state.json` means the same with a state folder and without one. Only
    `place` knows the difference, so never join one of mosaic's own paths to `root`.
    """

    root: str
    state: str | None = None
    """None where the home holds its own state."""

    def place(self, path: str) -> str:
        """Where a path of the home lies."""
        return os.path.join(self.state if self.state and is_state(path) else self.root, path)

    def path(self, place: str) -> str:
        """The reverse. What lies elsewhere keeps its absolute path."""
        for top in filter(None, self):
            inside = place.removeprefix(top + os.sep)
            path = inside.replace(os.sep, "/")
            if inside != place and (not self.state or is_state(path) == (top == self.state)):
                return path
        return place

    def real(self) -> "Site":
        """With the links on the way to its folders followed."""
        return Site(reach.real(self.root), self.state and reach.real(self.state))
