"""The standard streams, made to behave alike on every system."""

import errno
import io
import os
import sys
from typing import TextIO


def prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:  # the caller closed it
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
        elif sys.platform == "win32" and mode == "w" and not is_terminal(stream):
            # A pipe or a file would get a code page that lacks most letters, and CRLF in a diff.
            encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
            stream.reconfigure(encoding=encoding, errors=stream.errors, newline="\n")


def is_terminal(stream: TextIO) -> bool:
    if sys.platform == "win32" and stream.isatty():  # which NUL is too, as a device
        raw = getattr(stream.buffer, "raw", stream.buffer)
        return not isinstance(raw, io.FileIO)
    return stream.isatty()


def has_no_reader(error: OSError) -> bool:
    """Whether a write failed since the other end of its pipe is closed."""
    is_windows_way = sys.platform == "win32" and error.errno == errno.EINVAL
    return is_windows_way or isinstance(error, BrokenPipeError)
