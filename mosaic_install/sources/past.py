"""A framework's past releases: those in a folder of them, and those that git has tagged."""

from collections.abc import Callable, Iterable
from functools import cache

from mosaic_install.errors import MosaicError
from mosaic_install.release.manifest import Manifest
from mosaic_install.release.release import Release, load
from mosaic_install.release.templates import render
from mosaic_install.release.tree import Tree
from mosaic_install.release.versions import version_key


def in_folder(folder: Tree, given: Manifest | None = None, subdir: str = "") -> list[Release]:
    """The releases in a folder that has a subfolder for each.

    One without `subdir` in it is taken to be a copy of just that part of the source.
    """

    def framework(tree: Tree) -> Tree:
        has_subdir = subdir and tree.files(subdir, lambda _: True) is not None
        return tree.subtree(subdir) if has_subdir else tree

    return [load(framework(folder.subtree(name)), name, given) for name in folder.folders("")]


def recorded(release: Release, given: Manifest | None = None) -> list[Release]:
    """The releases in the manifest's `history` folder."""
    history = release.manifest.history
    return in_folder(release.tree.subtree(history.rstrip("/")), given) if history else []


def tagged(
    tags: Iterable[tuple[str | None, Tree]],
    subdir: str,
    given: Manifest | None = None,
    only: frozenset[str] | None = None,
) -> list[Release]:
    """A published tag cannot be mended, so one that is no usable release is passed over."""
    found: list[Release] = []
    for version, tree in tags:
        try:
            previous = found[-1] if found else None
            release = load(tree.subtree(subdir), version, given, previous, only)
            keys = [question.key for question in release.manifest.questions]
            render(release, dict.fromkeys(["home", *keys], ""), refuse=False)
        except MosaicError:
            continue
        if release.files:
            found.append(release)
    return found


class Past:
    """A source's past releases, read when they are first asked for. `tags` lists the tags."""

    def __init__(
        self,
        folders: Callable[[], list[Release]],
        tags: Callable[[], Iterable[tuple[str | None, Tree]]],
        subdir: str,
        given: Manifest | None,
    ) -> None:
        self._folders = cache(folders)
        self._tags = cache(lambda: list(tags()))
        self._subdir, self._given = subdir, given
        self._whole: list[Release] | None = None

    def whole(self) -> list[Release]:
        if self._whole is None:
            self._whole = self._read(None)
        return self._whole

    def holding(self, paths: frozenset[str]) -> list[Release]:
        """Enough of each release to hold these paths. It goes through every tag, so ask once."""
        return self._whole or self._read(paths)

    def _read(self, only: frozenset[str] | None) -> list[Release]:
        tags = tagged(self._tags(), self._subdir, self._given, only)
        return oldest_first([*self._folders(), *tags])


def oldest_first(releases: Iterable[Release]) -> list[Release]:
    return sorted(releases, key=lambda release: version_key(release.version))
