"""A plain folder as a source. It is one release."""

from collections.abc import Sequence

from mosaic_install.release.tree import FolderTree, Known
from mosaic_install.sources.catalogue import Offer, Visit


class FolderCatalogue:
    def __init__(self, visit: Visit) -> None:
        self._folder = visit.origin.location
        self._home = visit.home
        self._install = visit.home.install

    def versions(self) -> Sequence[str]:
        return ()

    def open(self, ref: str | None) -> Offer:
        entries = self._install.files.values() if self._install else ()
        installed = {entry.shipped.digest for entry in entries}
        known = Known(installed, self._home.source_index.of(self._folder))
        return Offer(FolderTree(self._folder, known))
