"""The few calls of Windows' own that Python does not wrap. Only Windows imports this."""

import ctypes
import os
import struct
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
_ALLOWS, _DENIES, _FILES_INHERIT, _INHERIT_ONLY = 0, 1, 0x01, 0x08
_READS = 0x90000001  # GENERIC_READ, GENERIC_ALL, FILE_READ_DATA
_EVERYONE = bytes.fromhex("010100000000000100000000")  # S-1-1-0
_CREATOR = bytes.fromhex("010100000000000300000000")  # S-1-3-0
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
    if descriptor := _descriptor(source):
        _check(_security.SetFileSecurityW(place, _DACL, descriptor))


def make_private(place: str) -> None:
    _check(_security.SetFileSecurityW(place, _DACL, _private_list()))


def is_more_open(place: str, other: str) -> bool:
    """Whether someone may read a file who may not read another. This user does not count.

    A folder stands for a new file in it, and a missing file for one that is yet to be made.
    """
    (allowed, denied), (allowed_there, denied_there) = _readers(place), _readers(other)
    gained = set() if _EVERYONE in allowed_there else allowed - allowed_there
    return bool(gained or (allowed and denied_there - denied))


def is_private(place: str) -> bool:
    return not _readers(place)[0]


def _readers(place: str) -> tuple[set[bytes], set[bytes]]:
    """The ids that an access list lets read, beyond a private file's, and those that it bars."""
    while not os.path.exists(place) and os.path.dirname(place) != place:
        place = os.path.dirname(place)
    entries = _entries(_descriptor(place))
    if entries is None:
        return {_EVERYONE}, set()
    is_folder = os.path.isdir(place)
    found: tuple[set[bytes], set[bytes]] = set(), set()
    for kind, flags, rights, who in entries:
        applies = flags & _FILES_INHERIT if is_folder else not flags & _INHERIT_ONLY
        if applies and rights & _READS and kind in (_ALLOWS, _DENIES):
            found[kind].add(who)
    own = ctypes.string_at(_private_list(), _security.GetSecurityDescriptorLength(_private_list()))
    return found[_ALLOWS] - {_CREATOR, *(each[3] for each in _entries(own) or ())}, found[_DENIES]


def _entries(descriptor: bytes | None) -> list[tuple[int, int, int, bytes]] | None:
    """The kind, flags, rights and id of each entry. None where there is no list at all."""
    if not descriptor or not (at := struct.unpack_from("<I", descriptor, 16)[0]):
        return None
    count, entries = struct.unpack_from("<H", descriptor, at + 4)[0], []
    at += 8
    for _ in range(count):
        kind, flags, size, rights = struct.unpack_from("<BBHI", descriptor, at)
        end = at + 16 + 4 * descriptor[at + 9]  # an id says how many parts it has
        entries.append((kind, flags, rights, descriptor[at + 8 : end]))
        at += size
    return entries


def _descriptor(place: str) -> bytes | None:
    """None if the file is missing, or its volume keeps no access lists."""
    size = wintypes.DWORD()
    held = ctypes.create_string_buffer(2**16 + 20)  # the largest list, and its header
    is_read = _security.GetFileSecurityW(place, _DACL, held, len(held), ctypes.byref(size))
    _check(is_read)
    return held.raw if is_read else None


def _check(has_worked: int) -> None:
    if not has_worked:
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
