"""A framework's past releases: those in a folder of them, and those that git has tagged."""

from collections.abc import Iterable

from mosaic_install.errors import MosaicError
from mosaic_install.release.manifest import Manifest
from mosaic_install.release.release import Release, load, version_key
from mosaic_install.release.templates import render
from mosaic_install.release.tree import Tree


def shelved(shelf: Tree, given: Manifest | None = None) -> list[Release]:
    """The releases in a folder that has a subfolder for each."""
    return [load(shelf.subtree(name), name, given) for name in shelf.folders("")]


def recorded(release: Release, given: Manifest | None = None) -> list[Release]:
    """The releases in the manifest's `history` folder."""
    history = release.manifest.history
    return shelved(release.tree.subtree(history.rstrip("/")), given) if history else []


def tagged(
    tags: Iterable[tuple[str | None, Tree]], subdir: str, given: Manifest | None = None
) -> list[Release]:
    """A published tag cannot be mended, so one that is no usable release is passed over."""
    found: list[Release] = []
    for version, tree in tags:
        try:
            release = load(tree.subtree(subdir), version, given, found[-1] if found else None)
            keys = [question.key for question in release.manifest.questions]
            render(release, dict.fromkeys(["home", *keys], ""))
        except MosaicError:
            continue
        if release.files:
            found.append(release)
    return found


def oldest_first(releases: Iterable[Release]) -> list[Release]:
    return sorted(releases, key=lambda release: version_key(release.version))
