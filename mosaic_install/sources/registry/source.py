"""A package as a source. Its releases are its registry's versions."""

import os
from collections.abc import Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.release.tree import Tree
from mosaic_install.release.versions import newest, parse_version, version_key
from mosaic_install.sources import store
from mosaic_install.sources.archive.cache import unpacked
from mosaic_install.sources.catalogue import Offer, Shelf, Visit, versions_before
from mosaic_install.sources.registry.client import Client, Listing
from mosaic_install.sources.registry.npm import Npm
from mosaic_install.sources.registry.pypi import Pip

_MOST_DOWNLOADS = 16
"""In the search for the release that a home holds."""


class RegistryCatalogue:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._name = visit.origin.location
        self._package = self._name.partition(":")[2]
        self._client: Client = Npm() if visit.origin.kind == "npm" else Pip()
        self._listing = self._list()

    def versions(self) -> Sequence[str]:
        return sorted(filter(parse_version, self._listing.versions), key=version_key)

    def open(self, ref: str | None) -> Offer:
        version = self._choose(ref)
        install = self._visit.home.install
        if self._visit.options.offline and not os.path.isdir(self._place(version)):
            version = (install and install.version) or version
        latest = self._latest() or version
        return Offer(
            self._tree(version),
            version,
            portable={"ref": ref},
            newer=latest if version_key(latest) > version_key(version) else None,
            shelf=Shelf(versions_before(self, version), self._earlier_tree, _MOST_DOWNLOADS),
        )

    def _list(self) -> Listing:
        last = store.place("listings", self._name)
        fetching = self._visit.fetching
        if not (self._visit.options.offline or self._name in fetching.called):
            listing = self._client.listing(
                self._package, lambda: fetching.progress(f"Asking for {self._name}", 0, 0)
            )
            store.note(last, listing._asdict())
            fetching.called.add(self._name)
            return listing
        if known := store.recall(last):
            return Listing(**known)
        raise self._visit.not_fetched()

    def _latest(self) -> str | None:
        """The newest stable version that the author has made `latest`, or has passed."""
        tagged = self._listing.tags.get("latest")
        reached = (
            v for v in self.versions() if not tagged or version_key(v) <= version_key(tagged)
        )
        return newest(reached) or tagged

    def _choose(self, ref: str | None) -> str:
        versions = self.versions()
        chosen = (self._listing.tags.get(ref) or newest(versions, ref)) if ref else self._latest()
        if chosen:
            return chosen
        wanted = f"version {ref!r}" if ref else "stable version"
        raise MosaicError(
            "unknown-ref",
            f"{self._name} has no {wanted} (newest: {', '.join(versions[-5:]) or 'none'}). "
            "Name another with --ref, or use --ref latest.",
        )

    def _earlier_tree(self, version: str) -> Tree | None:
        """A published package cannot be mended, so one that cannot be unpacked is passed over."""
        try:
            return self._tree(version)
        except MosaicError as error:
            if error.kind in ("source", "limit"):
                return None
            raise

    def _tree(self, version: str) -> Tree:
        name = f"{self._name}@{version}"

        def fetch(scratch: str) -> str:
            if self._visit.options.offline:
                raise self._visit.not_fetched()
            progress = self._visit.fetching.progress
            return self._client.download(
                self._package, version, scratch, lambda: progress(f"Fetching {name}", 0, 0)
            )

        return unpacked(self._place(version), name, fetch, self._client.wraps)

    def _place(self, version: str) -> str:
        return store.place("packages", self._listing.registry, self._name, version)
