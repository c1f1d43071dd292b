"""A tar or zip file as a source, by its path or its URL. It is one release."""

import os
from collections.abc import Sequence
from hashlib import file_digest

from mosaic_install.release.tree import Tree
from mosaic_install.sources import store
from mosaic_install.sources.archive.cache import unpacked
from mosaic_install.sources.catalogue import Offer, Visit
from mosaic_install.sources.origin import is_url


class ArchiveCatalogue:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._name = visit.origin.location

    def versions(self) -> Sequence[str]:
        return ()

    def open(self, ref: str | None) -> Offer:
        if is_url(self._name):
            return Offer(self._downloaded())
        return Offer(self._unpacked(self._name, _digest(self._name)))

    def _downloaded(self) -> Tree:
        """What a URL serves may change, so each command that may call it does, once."""
        options, fetching = self._visit.options, self._visit.fetching
        last = store.place("archive-urls", self._name)
        if not (options.offline or self._name in fetching.called):
            from mosaic_install.sources.archive.download import download

            with store.scratch_folder() as scratch:
                archive = os.path.join(scratch, "archive")
                download(options.source or self._name, self._name, archive, fetching.progress)
                digest = _digest(archive)
                self._unpacked(archive, digest)
            store.note(last, digest)
            fetching.called.add(self._name)
        return self._unpacked(None, store.recall(last))

    def _unpacked(self, archive: str | None, digest: str | None) -> Tree:
        def fetch(_scratch: str) -> str:
            if archive is None:
                raise self._visit.not_fetched()
            return archive

        return unpacked(store.place("archives", digest), self._name, fetch)


def _digest(location: str) -> str:
    with open(location, "rb") as stream:
        return file_digest(stream, "sha256").hexdigest()
