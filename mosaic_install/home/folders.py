"""Walking up from a folder on the disk, such as a project's."""

import os
from collections.abc import Iterator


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
        if os.path.lexists(os.path.join(each, ".git")):
            return trail
    return None
