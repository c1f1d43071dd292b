"""The past of a source whose releases are costly: only those that adoption needs are opened."""

from collections.abc import Callable

from mosaic_install.errors import MosaicError
from mosaic_install.release.manifest import Manifest
from mosaic_install.release.release import Release
from mosaic_install.release.templates import as_installed
from mosaic_install.release.tree import Tree
from mosaic_install.release.versions import newest, parse_version
from mosaic_install.sources.catalogue import Shelf, Visit
from mosaic_install.sources.past import tagged
from mosaic_install.sources.search import Search, Texts


def near_home(
    visit: Visit, shelf: Shelf, own: Release, subdir: str, given: Manifest | None
) -> list[Release]:
    """The release that `--from` names, or else those met in the search for the home's."""
    home, told = visit.home, visit.options.from_version
    opened: dict[str, Release] = {}
    tried = set()

    def texts(release: Release) -> Texts:
        files = as_installed(release, {}, home.root)
        return {visit.into + path: file.blob for path, file in files.items()}

    def take(version: str, open_tree: Callable[[str], Tree | None] = shelf.open) -> Texts | None:
        tried.add(version)
        tree = open_tree(version)
        for release in tagged([(version, tree)] if tree else [], subdir, given):
            as_commit = release._replace(version=None, commit=told or version[:12])
            opened[version] = as_commit if shelf.are_commits else release
            return texts(release)
        return None

    if told and shelf.are_commits:
        take(told, shelf.reopen or shelf.open)
    elif told:
        nearest = newest([*shelf.versions, own.version or ""], told)
        if nearest is None and shelf.versions and not visit.options.history:
            raise MosaicError(
                "source",
                f"--from {told} is not a release of {visit.origin.location} before the one to "
                f"install (latest: {', '.join(shelf.versions[-5:])}). Name one that is.",
            )
        if nearest and nearest in shelf.versions:
            take(nearest, shelf.reopen or shelf.open)
    elif shelf.versions and not home.install:
        search = Search(home, [*shelf.versions, own.version or ""], _is_stable, texts(own))
        nearest = search.run(take, shelf.most)
        if shelf.reopen and nearest in opened and len(tried) < shelf.most:
            take(nearest, shelf.reopen)
    return [opened[each] for each in dict.fromkeys([*shelf.versions, *opened]) if each in opened]


def _is_stable(version: str) -> bool:
    number = parse_version(version)
    return number is None or number.is_stable
