"""Which of a home's files a commit leaves out, so that no clone gets them."""

import os

from mosaic_install.home import probes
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
    inside = {path: at for path, at in places.items() if at.startswith(os.path.join(tree.top, ""))}
    found = set()
    for path, place in inside.items():
        treatment = tree.treatment(place, inside.values())
        if treatment is None:
            return None
        if treatment.is_ignored and not treatment.is_tracked:
            found.add(path)
    return set() if RECORD in found else found
