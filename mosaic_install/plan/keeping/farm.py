"""Link farms, as stow makes them: the home's files are links to their twins in a repository.

A new file for text that comes out of such a link is made in the repository too, and linked.
"""

import os

from mosaic_install.home import reach
from mosaic_install.home.files import File
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.custody import custody_of, real_place


def place_beside(draft: Draft, origin: str, path: str) -> None:
    """Have a file that this run makes lie in the farm of `origin`, if that is in one."""
    place, tail = real_place(draft, origin), os.sep + origin.replace("/", os.sep)
    if place == draft.real.place(origin) or not place.endswith(tail) or draft.home.read(path):
        return
    custodian = custody_of(draft, origin).custodian
    twin = reach.real_if_usable(os.path.join(place.removesuffix(tail), path))
    is_in_home = draft.real.place(path) == os.path.join(draft.real.root, *path.split("/"))
    if custodian and is_in_home and draft.read(twin) is None:
        is_there_anyway = custody_of(draft, path).custodian == custodian
        if not is_there_anyway and custody_of(draft, twin).custodian == custodian:
            draft.farmed[path] = twin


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
