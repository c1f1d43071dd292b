"""What every job is given: the home, and how to reach whoever is waiting."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from mosaic_install.home.site import Site

if TYPE_CHECKING:
    from mosaic_install.sources.source import Source

Progress = Callable[[str, int, int], None]


class Context(NamedTuple):
    site: Site
    progress: Progress
    interactive: bool
    source: "Source | None" = None
    """Stands in for the home's own source, as an author's unreleased work does in the matrix."""
    approve: Callable[[str, str], bool] | None = None

    @property
    def root(self) -> str:
        return self.site.root

    def in_home(self, typed: str) -> str:
        """A path from the top of the home, given one from there or from the current folder."""
        is_from_here = os.path.lexists(typed) or not os.path.lexists(self.site.place(typed))
        inside = self._inside(os.path.abspath(typed)) if is_from_here else None
        return os.path.normpath(inside or typed).replace(os.sep, "/")

    def _inside(self, location: str) -> str | None:
        folder, name = os.path.split(location)
        for site, place in ((self.site, folder), (self.site.real(), os.path.realpath(folder))):
            if not os.path.isabs(path := site.path(os.path.join(place, name))):
                return path
        return None
