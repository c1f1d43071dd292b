"""The few ways in which mosaic writes, and what each platform needs to make them last."""

import errno
import os
import re
import stat
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress

from mosaic_install.home import probes

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_UNSUPPORTED = (errno.EPERM, errno.ENOTSUP, errno.EINVAL, errno.ENOSYS)
_BLOCK = 2**20
_MANY = 64
"""From this many paths on, one flush of the file system beats a flush of each."""


def create(place: str, pieces: Iterable[bytes], mode: int = 0o600, like: str | None = None) -> None:
    """Make a new file. Who may read it is settled, after the file `like`, before it has content."""
    descriptor = os.open(place, _CREATE, 0o600)
    try:
        if sys.platform == "win32":
            if like:
                from mosaic_install.system.win32 import copy_access_list

                copy_access_list(like, place)
        else:
            if like:
                mode = _inherit(descriptor, like, mode)
            if stat.S_IMODE(os.fstat(descriptor).st_mode) != mode:  # an access list sets one too
                with _if_supported():
                    os.fchmod(descriptor, mode)
        for block in _in_blocks(pieces):
            is_large = len(block) > _BLOCK
            while block:
                block = block[os.write(descriptor, block) :]
            if is_large and sys.platform == "linux":  # the disk can start ahead of the flush
                with suppress(OSError):
                    os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
        if sys.platform == "win32" and not mode & stat.S_IWRITE:
            os.fsync(descriptor)  # which cannot be done once it is read-only
            os.chmod(place, stat.S_IREAD)
    except OSError as error:
        error.filename = error.filename or place
        raise
    finally:
        os.close(descriptor)


def _inherit(descriptor: int, like: str, mode: int) -> int:
    """Take over a file's owner, group and attributes. Returns the mode that is then safe."""
    try:
        original = os.stat(like)
    except FileNotFoundError:
        return mode
    made = os.fstat(descriptor)
    if (made.st_uid, made.st_gid) != (original.st_uid, original.st_gid):
        try:
            os.fchown(descriptor, original.st_uid, original.st_gid)
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
            return (mode & ~0o070) | (mode & (mode << 3) & 0o070)  # no more than everyone had
    if sys.platform == "linux":  # the access list, which may forbid setting more, comes last
        with _if_supported():
            for name in sorted(os.listxattr(like), reverse=True):
                if not name.startswith("security."):
                    os.setxattr(descriptor, name, os.getxattr(like, name))
    return mode


@contextmanager
def _if_supported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise


def _in_blocks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Many small pieces as a few large ones, to save system calls."""
    block, size = [], 0
    for piece in pieces:
        block.append(piece)
        size += len(piece)
        if size > _BLOCK:
            yield b"".join(block)
            block, size = [], 0
    yield b"".join(block)


def twin(source: str, place: str) -> None:
    """Give a file or a symlink a second name, or a copy where it cannot have one."""
    if probes.is_link(source):
        os.symlink(os.readlink(source), place)
        return None
    try:
        if not _is_marked_read_only(source):  # discarding the twin would take the mark off both
            return os.link(source, place)
    except OSError as error:
        if error.errno not in (*_UNSUPPORTED, errno.EXDEV, errno.EMLINK):
            raise
    with open(source, "rb") as stream:
        mode = stat.S_IMODE(os.stat(source).st_mode)
        create(place, iter(lambda: stream.read(2**20), b""), mode, like=source)
    return flush([place])


def _is_marked_read_only(place: str) -> bool:
    """Windows neither deletes such a file nor flushes it."""
    return sys.platform == "win32" and not os.lstat(place).st_mode & stat.S_IWRITE


def rename(source: str, place: str) -> None:
    if sys.platform == "win32":  # a scanner or an editor may hold the file for a moment
        for _ in range(40):
            with suppress(PermissionError):
                return os.replace(source, place)
            time.sleep(0.05)
    return os.replace(source, place)


def discard(place: str) -> None:
    """Remove something of mosaic's own, with all that it holds, if it is there."""
    if probes.is_folder(place) and not probes.is_link(place):
        if not os.access(place, os.R_OK | os.W_OK | os.X_OK):
            os.chmod(place, 0o700)
        with os.scandir(place) as entries:
            inside = [(entry.path, entry.is_dir(follow_symlinks=False)) for entry in entries]
        for path, is_folder in inside:
            if is_folder:
                discard(path)
            else:
                _unlink(path)
        os.rmdir(place)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            _unlink(place)


def _unlink(place: str) -> None:
    if _is_marked_read_only(place):
        os.chmod(place, stat.S_IWRITE)
    os.unlink(place)


def flush(places: Collection[str]) -> None:
    """Put files' contents, and folders' lists of names, on the disk. Never retry a failure."""
    devices: dict[int, list[str]] = {}
    for place in sorted(places):
        with suppress(FileNotFoundError, NotADirectoryError):
            devices.setdefault(os.stat(place).st_dev, []).append(place)
    for group in devices.values():
        if len(group) >= _MANY and _flush_file_system(group[0]):
            continue
        for place in group:
            _flush_one(place, barrier=place is group[-1])


def _flush_one(place: str, barrier: bool) -> None:
    if sys.platform == "win32" and (probes.is_folder(place) or _is_marked_read_only(place)):
        return  # Windows cannot open a folder, and NTFS logs changes of name in order
    descriptor = os.open(place, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin" and barrier:  # fsync leaves the data in the drive's cache
            import fcntl

            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # nothing there can be flushed
            error.filename = place
            raise
    finally:
        os.close(descriptor)


def _flush_file_system(place: str) -> bool:
    """Use syncfs where it is as good as fsync: on local disks, and since it reports errors."""
    if sys.platform != "linux" or not os.major(os.stat(place).st_dev):
        return False
    if [int(part) for part in re.findall(r"\d+", os.uname().release)[:2]] < [5, 8]:
        return False
    import ctypes

    descriptor = os.open(place, os.O_RDONLY)
    try:
        if ctypes.CDLL(None, use_errno=True).syncfs(descriptor):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), place)
    finally:
        os.close(descriptor)
    return True
