"""The one interface that every kind of source has."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from mosaic_install.home.view import Home
from mosaic_install.release.tree import Tree
from mosaic_install.sources.origin import Fetching, Origin, SourceOptions


class Visit(NamedTuple):
    """What one run brings to a source."""

    home: Home
    origin: Origin
    options: SourceOptions
    signers: Sequence[str]
    fetching: Fetching


class Offer(NamedTuple):
    """One release of a source."""

    tree: Tree
    version: str | None = None
    earlier: Callable[[], Iterable[tuple[str | None, Tree]]] = tuple
    """Its past: the version and the files of each release before it, oldest first."""
    portable: Mapping[str, Any] = {}
    """What the record should remember of it."""
    local: Mapping[str, Any] = {}
    """What only this machine should remember of it."""
    newer: str | None = None
    """A newer release, which a pin holds back or which has not been fetched."""


class Catalogue(Protocol):
    """A source's releases. Each kind is made from a Visit."""

    def versions(self) -> Sequence[str]:
        """Oldest first. A source that is one release has none."""

    def open(self, ref: str | None) -> Offer:
        """The release that a version, or any other `--ref`, names. None is the newest."""
