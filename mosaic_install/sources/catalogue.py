"""The one interface that every kind of source has."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_inside
from mosaic_install.home.view import Home
from mosaic_install.release.tree import Tree
from mosaic_install.sources.origin import Fetching, Origin, SourceOptions

if TYPE_CHECKING:
    from mosaic_install.sources.commits import Log


class Visit(NamedTuple):
    """What one run brings to a source."""

    home: Home
    origin: Origin
    options: SourceOptions
    signers: Sequence[str]
    fetching: Fetching

    @property
    def into(self) -> str:
        """The folder of the home that the source goes under, with a final slash, or ""."""
        if self.options.into is None:
            return self.home.install.parts.into if self.home.install else ""
        folder = posixpath.normpath(self.options.into.replace("\\", "/"))
        return f"{folder}/" if is_inside(folder) else ""

    def not_fetched(self) -> MosaicError:
        """For a command that only looks, when the cache lacks what it needs."""
        return MosaicError(
            "source",
            f"{self.origin.location} has not been fetched on this machine. "
            f"Run `{self.home.command('upgrade', '--dry-run')}` to fetch it.",
        )


class Shelf(NamedTuple):
    """Earlier releases that are costly to open, so that only a few of them can be."""

    versions: Sequence[str]
    """Oldest first."""
    open: Callable[[str], Tree | None]
    """None is a release that cannot be used."""
    most: int
    """How many may be opened."""
    reopen: Callable[[str], Tree | None] | None = None
    """Opens one more exactly, at the cost of another."""
    are_commits: bool = False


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
    shelf: Shelf | None = None
    """Its past, where that is too costly for `earlier`."""
    log: "Log | None" = None
    """The commits that led to it, where they can be believed."""
    notes: Sequence[str] = ()
    """For the report. Opening its past may add to them."""
    around: Tree | None = None
    """What `tree` was made from, if it is not the source's own files."""


class Catalogue(Protocol):
    """A source's releases. Each kind is made from a Visit."""

    def versions(self) -> Sequence[str]:
        """Oldest first. A source that is one release has none."""

    def open(self, ref: str | None) -> Offer:
        """The release that a version, or any other `--ref`, names. None is the newest."""


def versions_before(catalogue: Catalogue, version: str | None) -> Sequence[str]:
    """A branch has no place among the versions, so any of them may be before it."""
    versions = catalogue.versions()
    return versions[: versions.index(version)] if version in versions else versions
