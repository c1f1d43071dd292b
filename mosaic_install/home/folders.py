"""The folders that hold a place on the disk."""

import os
from collections.abc import Iterator

from mosaic_install.home import probes


def is_within(place: str, folder: str) -> bool:
    """Whether a place is a folder or lies under it, going by their names alone."""
    return (place + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def upwards(folder: str) -> Iterator[str]:
    """A folder, and then each one that holds it."""
    yield folder
    while os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
        yield folder


def up_to_repository(folder: str) -> list[str] | None:
    """`upwards`, as far as the top of the git repository. None outside one."""
    trail = []
    for each in upwards(folder):
        trail.append(each)
        if probes.exists(os.path.join(each, ".git")):
            return trail
    return None
