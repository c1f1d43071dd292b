"""Asking what is at a place. `os.path` would answer no when the disk fails."""

import errno
import os
import stat

from mosaic_install.errors import IMPOSSIBLE_NAME
from mosaic_install.system.links import is_link_status

_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.EACCES, errno.ENAMETOOLONG)


def exists(place: str) -> bool:
    """Whether anything is there, be it a broken link."""
    return status(place, follow=False) is not None


def is_file(place: str) -> bool:
    info = status(place)
    return info is not None and stat.S_ISREG(info.st_mode)


def is_folder(place: str) -> bool:
    info = status(place)
    return info is not None and stat.S_ISDIR(info.st_mode)


def is_plain_folder(place: str) -> bool:
    """Whether it is a folder, and no link to one."""
    info = status(place, follow=False)
    return info is not None and stat.S_ISDIR(info.st_mode) and not is_link_status(info)


def is_link(place: str) -> bool:
    info = status(place, follow=False)
    return info is not None and is_link_status(info)


def status(place: str, follow: bool = True) -> os.stat_result | None:
    try:
        return os.stat(place, follow_symlinks=follow)
    except OSError as error:
        if error.errno not in _ABSENT and getattr(error, "winerror", 0) != IMPOSSIBLE_NAME:
            raise
        return None
