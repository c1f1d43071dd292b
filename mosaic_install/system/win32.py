"""The few calls of Windows' own that Python does not wrap. Only Windows imports this."""

import ctypes
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from ctypes import wintypes

from mosaic_install.errors import LONG_PATH_ADVICE, LONGEST_WINDOWS_PATH, MosaicError

assert sys.platform == "win32"  # which also tells mypy to skip the rest elsewhere

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = ctypes.c_size_t
_SET_QUOTA_AND_TERMINATE = 0x0101
_DACL = 4
_ROOM = 40
"""What the name of a staged snapshot adds to a path."""
_UNSUPPORTED = (1, 50)  # ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED


@contextmanager
def job(pid: int) -> Iterator[Callable[[], object]]:
    """Gather a process and all that it starts from now on. Gives a way to end them."""
    group = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
    process = wintypes.HANDLE(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
    _kernel.AssignProcessToJobObject(group, process)  # which fails if it has ended already
    try:
        yield lambda: _kernel.TerminateJobObject(group, 1)
    finally:
        _kernel.CloseHandle(process)
        _kernel.CloseHandle(group)


def copy_access_list(source: str, place: str) -> None:
    """Let the same people use a file as may use `source`, if that is there and has a list."""
    security, size = ctypes.WinDLL("advapi32", use_last_error=True), wintypes.DWORD()
    descriptor = ctypes.create_string_buffer(2**16 + 20)  # the largest list, and its header
    if security.GetFileSecurityW(
        source, _DACL, descriptor, len(descriptor), ctypes.byref(size)
    ) and security.SetFileSecurityW(place, _DACL, descriptor):
        return
    error = ctypes.WinError(ctypes.get_last_error())
    if not isinstance(error, FileNotFoundError) and error.winerror not in _UNSUPPORTED:
        raise error


def refuse_long(places: Iterable[str]) -> None:
    """Refuse to write where a file, or its copy in a snapshot, could not be reached."""
    longest = max(places, key=len, default="")
    if len(longest) + _ROOM > LONGEST_WINDOWS_PATH and not _has_long_paths():
        raise MosaicError(
            "limit",
            f"{longest} is too long a path for Windows, with room for its copy in a snapshot. "
            f"Nothing was changed. {LONG_PATH_ADVICE}, then run this again.",
        )


def _has_long_paths() -> bool:
    """Whether this process may use paths of 260 characters and more."""
    ask = getattr(ctypes.WinDLL("ntdll"), "RtlAreLongPathsEnabled", None)
    if ask is None:  # before Windows 10
        return False
    ask.restype = wintypes.BOOLEAN
    return bool(ask())
