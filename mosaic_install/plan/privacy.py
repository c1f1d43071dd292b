"""Text that goes from one file to another gains no readers on the way."""

import os
import sys

from mosaic_install.home.files import File
from mosaic_install.plan.draft import Draft


def confine(draft: Draft, origin: str, path: str, moved: bool = False) -> None:
    """Close `path`, which has received text from `origin`, to those who could not read that.

    A file that has `moved` keeps its mode and group, so only the folders that it left count.
    """
    source, copy = draft.read(origin), draft.read(path)
    if not isinstance(copy, File) or sys.platform == "win32":
        return
    place, target = (os.path.realpath(draft.place(each)) for each in (origin, path))
    if copy.link:
        target = os.path.realpath(os.path.join(os.path.dirname(draft.place(path)), copy.link))
    group = os.stat(target).st_gid if os.path.exists(target) else os.getegid()
    closed = 0
    if not moved:
        closed = _barred(place, 0o004, group)
        if isinstance(source, File):  # which this very run may make, or close
            closed |= _lacking(source.mode, 0o004)
    shared = os.path.commonpath([os.path.dirname(place), os.path.dirname(target)])
    while (place := os.path.dirname(place)) != shared:
        closed |= _barred(place, 0o001, group)
    if copy.mode & closed:
        draft.put(path, copy._replace(mode=copy.mode & ~closed))


def _barred(place: str, right: int, group: int) -> int:
    """The mode bits, in a file of `group`, of those who lack a right to a place."""
    if not os.path.exists(place):
        return 0
    info = os.stat(place)
    is_alike = info.st_gid == group or info.st_mode & right
    return _lacking(info.st_mode, right) | (0 if is_alike else 0o070)


def _lacking(mode: int, right: int) -> int:
    return (0 if mode & right << 3 else 0o070) | (0 if mode & right else 0o007)
