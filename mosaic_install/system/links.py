"""Links. Windows lets few users make a symlink, so its users link folders with junctions."""

import os
import stat
import sys


def is_link_status(info: os.stat_result) -> bool:
    """Given what `lstat` says. It calls a junction a plain folder."""
    if sys.platform == "win32" and info.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return stat.S_ISLNK(info.st_mode)


def is_link_entry(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":  # where the listing has brought the status with it
        return is_link_status(entry.stat(follow_symlinks=False))
    return entry.is_symlink()
