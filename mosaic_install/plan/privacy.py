"""Text that goes from one file to another gains no readers on the way."""

import os

from mosaic_install.home.files import File
from mosaic_install.plan.draft import Draft


def confine(draft: Draft, origin: str, path: str, moved: bool = False) -> None:
    """Close `path`, which has received text from `origin`, to those who could not read that.

    A file that has `moved` keeps its mode and group, so only the folders that it left count.
    """
    source, copy = draft.home.read(origin), draft.read(path)
    if not isinstance(source, File) or not isinstance(copy, File) or os.name != "posix":
        return
    place = os.path.realpath(os.path.join(draft.root, origin))
    target = os.path.join(os.path.dirname(os.path.join(draft.root, path)), copy.link or ".")
    shared = os.path.commonpath([place, os.path.realpath(target)])
    closed = 0 if moved else _barred(place, 0o004)
    while place != shared and (place := os.path.dirname(place)) != shared:
        closed |= _barred(place, 0o001)
    if copy.mode & closed:
        draft.put(path, copy._replace(mode=copy.mode & ~closed))


def _barred(place: str, right: int) -> int:
    """The mode bits of those who lack a right to a place. A new file may have another group."""
    info = os.stat(place)
    others = info.st_mode & right
    group = info.st_mode & right << 3 and (others or info.st_gid == os.getegid())
    return (0 if group else 0o070) | (0 if others else 0o007)
