"""Which of a home's files a commit leaves out, so that no clone gets them."""

import os

from mosaic_install.home import probes
from mosaic_install.home.files import File
from mosaic_install.home.folders import up_to_repository
from mosaic_install.home.paths import RECORD
from mosaic_install.home.view import Home


def ignored_among(home: Home, paths: list[str]) -> set[str] | None:
    """Those that git ignores, where it does not ignore the record too. None if it cannot say."""
    record = os.path.realpath(home.place(RECORD))
    trail = up_to_repository(os.path.dirname(record))
    if not (trail or probes.is_file(home.place(".gitignore"))):
        return None
    from mosaic_install.home.work_tree import WorkTree, future_repository

    tree = WorkTree(trail[-1]) if trail else future_repository(home.real.root)
    if tree is None:
        return None
    places = {RECORD: record, **{path: str(home.location(path)) for path in paths}}
    within, tail = os.path.join(tree.top, ""), os.sep + os.path.normpath(RECORD)
    farmed = []
    if record.endswith(tail) and probes.is_link(home.place(RECORD)):
        farmed = [path for path in paths if not places[path].startswith(within)]
        places |= {path: _twin(home, path, record.removesuffix(tail)) for path in farmed}
    inside = {path: at for path, at in places.items() if at.startswith(within)}
    unlinked = {path for path in farmed if _is_unlinked_secret(home, path)}
    found = set()
    for path, place in inside.items():
        treatment = tree.treatment(place, inside.values())
        if treatment is None:
            return None
        has_no_twin = path in unlinked and not probes.exists(place)
        if (treatment.is_ignored or has_no_twin) and not treatment.is_tracked:
            found.add(path)
    return set() if RECORD in found else found


def is_tracked(home: Home, path: str) -> bool:
    """Whether a repository has the file, or the one that it links to."""
    place = os.path.realpath(home.place(path))
    if not (trail := up_to_repository(os.path.dirname(place))):
        return False
    from mosaic_install.home.work_tree import WorkTree

    treatment = WorkTree(trail[-1]).treatment(place, ())
    return bool(treatment and treatment.is_tracked)


def _is_unlinked_secret(home: Home, path: str) -> bool:
    """Such a file is never made in the package."""
    file = home.read(path)
    if not isinstance(file, File) or file.link:
        return False  # as for every path that is asked about while the record is being read
    entry = home.record.entry(path)
    return bool(entry and entry.closed)


def _twin(home: Home, path: str, package: str) -> str:
    """Where git sees a file of a link farm, whose `package` mirrors the home."""
    if isinstance(file := home.read(path), File) and file.link:
        return os.path.realpath(os.path.join(os.path.dirname(str(home.location(path))), file.link))
    return os.path.join(package, os.path.normpath(path))
