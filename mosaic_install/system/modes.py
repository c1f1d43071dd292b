"""What a file's mode can say. On Windows that is only whether the file is read-only."""

import sys

HAS_MODES = sys.platform != "win32"
OTHERS_READ = 0o044
"""The bits that let a file's group, and everyone else, read it."""


def as_kept(mode: int) -> int:
    """The mode that a file has when it is read back, after it was given this one."""
    if HAS_MODES:
        return mode
    return 0o666 if mode & 0o200 else 0o444
