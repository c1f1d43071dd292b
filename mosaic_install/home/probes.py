"""Asking what is at a place. `os.path` would answer no when the disk fails."""

import errno
import os
import stat

_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.EACCES, errno.ENAMETOOLONG)


def exists(place: str) -> bool:
    """Whether anything is there, be it a broken link."""
    return _mode(place, follow=False) != 0


def is_folder(place: str) -> bool:
    return stat.S_ISDIR(_mode(place, follow=True))


def is_link(place: str) -> bool:
    return stat.S_ISLNK(_mode(place, follow=False))


def _mode(place: str, follow: bool) -> int:
    try:
        return os.stat(place, follow_symlinks=follow).st_mode
    except OSError as error:
        if error.errno not in _ABSENT:
            raise
        return 0
