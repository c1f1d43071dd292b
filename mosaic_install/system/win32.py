"""The few calls of Windows' own that Python does not wrap. Only Windows imports this."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from ctypes import wintypes
from functools import cache

from mosaic_install.errors import LONG_PATH_ADVICE, LONGEST_WINDOWS_PATH, MosaicError

assert sys.platform == "win32"  # which also tells mypy to skip the rest elsewhere

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_security = ctypes.WinDLL("advapi32", use_last_error=True)
_kernel.CreateFileW.restype = ctypes.c_ssize_t
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = ctypes.c_size_t
_SET_QUOTA_AND_TERMINATE = 0x0101
_DACL = 4
_WRITE, _SHARE_READ_AND_WRITE, _CREATE_NEW, _NORMAL = 0x40000000, 3, 1, 0x80
_OWN_TOKEN, _TOKEN_USER = wintypes.HANDLE(-4), 1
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
    size = wintypes.DWORD()
    descriptor = ctypes.create_string_buffer(2**16 + 20)  # the largest list, and its header
    if _security.GetFileSecurityW(
        source, _DACL, descriptor, len(descriptor), ctypes.byref(size)
    ) and _security.SetFileSecurityW(place, _DACL, descriptor):
        return
    error = ctypes.WinError(ctypes.get_last_error())
    if not isinstance(error, FileNotFoundError) and error.winerror not in _UNSUPPORTED:
        raise error


class _Attributes(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("descriptor", wintypes.LPVOID),
        ("is_inherited", wintypes.BOOL),
    )


def create_private(place: str) -> int:
    """Open a new file that takes no readers from its folder, even for a moment."""
    import msvcrt

    attributes = ctypes.byref(_Attributes(ctypes.sizeof(_Attributes), _private_list(), False))
    handle = _kernel.CreateFileW(
        place, _WRITE, _SHARE_READ_AND_WRITE, attributes, _CREATE_NEW, _NORMAL, None
    )
    if handle == -1:
        error = ctypes.WinError(ctypes.get_last_error())
        error.filename = place
        raise error
    return msvcrt.open_osfhandle(handle, os.O_WRONLY | os.O_NOINHERIT)


@cache
def _private_list() -> wintypes.LPVOID:
    """All rights for this user, the system and administrators, and none for anyone else."""
    user = (wintypes.LPVOID * 32)()  # a pointer to the user's id, and room for the id
    name, descriptor, size = wintypes.LPWSTR(), wintypes.LPVOID(), wintypes.DWORD()
    if not (
        _security.GetTokenInformation(
            _OWN_TOKEN, _TOKEN_USER, user, ctypes.sizeof(user), ctypes.byref(size)
        )
        and _security.ConvertSidToStringSidW(wintypes.LPVOID(user[0]), ctypes.byref(name))
        and _security.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            f"D:P(A;;FA;;;{name.value})(A;;FA;;;SY)(A;;FA;;;BA)", 1, ctypes.byref(descriptor), None
        )
    ):
        raise ctypes.WinError(ctypes.get_last_error())
    return descriptor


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
