"""The commits that led to a release. A copy may have been made at any of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mosaic_install.home.files import Blob
from mosaic_install.release.manifest import Manifest
from mosaic_install.release.release import Release
from mosaic_install.release.tree import Tree
from mosaic_install.sources.past import tagged


class Edit(NamedTuple):
    """What a commit did to one file. None is an absent file."""

    path: str
    old: Blob | None
    new: Blob | None


class Commit(NamedTuple):
    id: str
    parent: str | None
    """The first, which its edits start from."""
    edits: Sequence[Edit]


class Commits(NamedTuple):
    """The commits that led to a release, and each as a release of its own."""

    all: Callable[[], list[Commit]]
    """Parents first. Paths are from the framework's folder."""
    release: Callable[[str], Release | None]
    """None is a commit that is not there, or that is no usable release."""

    def changed(self, change: Callable[[Release], Release]) -> "Commits":
        def release(name: str) -> Release | None:
            found = self.release(name)
            return change(found) if found else None

        return self._replace(release=release)


class Log(NamedTuple):
    """What a repository offers of its commits."""

    commits: Callable[[str], list[Commit]]
    """With their edits in one folder, which is "" for the top."""
    tree: Callable[[str], Tree | None]
    """The files at a commit, by its id or by a ref's name."""

    def as_releases(self, subdir: str, given: Manifest | None) -> Commits:
        def release(name: str) -> Release | None:
            tree = self.tree(name)
            return next(iter(tagged([(None, tree)], subdir, given)), None) if tree else None

        return Commits(lambda: self.commits(subdir), release)
