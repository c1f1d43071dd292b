"""Link farms, as stow makes them: the home's files are links to their twins in a repository.

A new file for text that comes out of such a link is made in the repository too, and linked. Where
the record is such a link, so are a release's new files, or a clone would take them for deleted.
"""

import os

from mosaic_install.home import reach
from mosaic_install.home.files import File
from mosaic_install.home.paths import RECORD
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.custody import custody_of, real_place


def place_beside(draft: Draft, origin: str, path: str) -> None:
    """Have a file that this run makes lie in the farm of `origin`, if that is in one."""
    package = _package(draft, origin)
    if not package or draft.home.read(path):
        return
    custodian = custody_of(draft, origin).custodian
    twin = reach.real_if_usable(os.path.join(package, path))
    is_in_home = draft.real.place(path) == os.path.join(draft.real.root, *path.split("/"))
    if custodian and is_in_home and draft.read(twin) is None:
        is_there_anyway = custody_of(draft, path).custodian == custodian
        if not is_there_anyway and custody_of(draft, twin).custodian == custodian:
            draft.farmed[path] = twin


def follow_move(draft: Draft, origin: str, path: str) -> None:
    """Before a file moves: have it take its new name in the repository too."""
    package, file = _package(draft, origin), draft.read(origin)
    if not (package and isinstance(file, File)) or draft.home.read(path):
        return
    if file.link and package != _package(draft, RECORD):
        return  # each machine has its own record, and moves its own link
    held = custody_of(draft, origin)
    twin = reach.real_if_usable(os.path.join(package, path))
    if held.withheld or held.leaks_to(custody_of(draft, twin)):
        return
    place_beside(draft, origin, path)
    is_linked_anyway = twin == real_place(draft, path) and custody_of(draft, path).custodian
    if file.link and held.custodian and (path in draft.farmed or is_linked_anyway):
        draft.put(origin, file._replace(link=None))
        draft.unfarmed.add(origin)


def follow_release(draft: Draft, added: list[str], retired: list[str]) -> None:
    """Add and remove the twins of the files that a release adds and retires."""
    if package := _package(draft, RECORD):
        for path in added:
            place_beside(draft, RECORD, path)
        for path in retired:
            if _package(draft, path) == package and custody_of(draft, path).is_tracked:
                draft.unfarmed.add(path)


def _package(draft: Draft, path: str) -> str | None:
    """The folder that mirrors the home, if a path leads into one."""
    place, tail = real_place(draft, path), os.sep + path.replace("/", os.sep)
    is_twin = place != draft.real.place(path) and place.endswith(tail)
    return place.removesuffix(tail) if is_twin else None


def link_farmed(draft: Draft) -> None:
    """The last step of a plan, so that all before it see one file where there will be two."""
    for path, twin in draft.farmed.items():
        file = draft.read(path)
        if isinstance(file, File) and not file.link:
            link = os.path.relpath(twin, os.path.dirname(str(draft.location(path))))
            draft.put(twin, file)
            draft.put(path, file._replace(link=link))
    for path in draft.unfarmed:
        was = draft.home.read(path)
        if isinstance(was, File) and was.link and not draft.has(path):
            twin = reach.real_if_usable(draft.place(path))
            if twin.endswith(os.sep + path.replace("/", os.sep)):
                draft.remove(twin)
