"""The few ways in which mosaic writes, and what each platform needs to make them last."""

import errno
import os
import re
import stat
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import copy_context
from threading import Thread

from mosaic_install.errors import place_in
from mosaic_install.home import probes, reach
from mosaic_install.home.files import Ids
from mosaic_install.system.held_files import waiting_if_held

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_UNSUPPORTED = (errno.EPERM, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOSYS)
_UNFLUSHABLE = (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY)
_BLOCK = 2**20
_MANY = 64
"""From this many paths on, one flush of the file system beats a flush of each."""


class _IfSupported:
    """Lets a file system go without modes or access lists."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        return isinstance(error, OSError) and error.errno in _UNSUPPORTED


def create(
    place: str,
    pieces: Iterable[bytes],
    mode: int = 0o600,
    like: str | None = None,
    ids: Ids | None = None,
) -> None:
    """Make a new file. Who may read it is settled, after the file `like`, before it has content."""
    if sys.platform == "win32" and not mode & stat.S_IROTH:
        from mosaic_install.system.win32 import create_private

        descriptor, like = create_private(place), None
    else:
        descriptor = reach.opened(place, _CREATE)
    try:
        if sys.platform == "win32":
            if like:
                from mosaic_install.system.win32 import copy_access_list

                copy_access_list(like, place)
        else:
            if like or ids:
                mode = _inherit(descriptor, like, ids, mode)
            if stat.S_IMODE(os.fstat(descriptor).st_mode) != mode:  # an access list sets one too
                with _IfSupported():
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
        error.filename = place_in(error) or place
        raise
    finally:
        os.close(descriptor)


def _inherit(descriptor: int, like: str | None, ids: Ids | None, mode: int) -> int:
    """Take `ids`, or else those of `like`, and its attributes. Returns the mode that is safe."""
    with _held(like) as original:
        info = _status(original)
        made = os.fstat(descriptor)
        ids = ids or (info and (info.st_uid, info.st_gid))
        if ids and ids != (made.st_uid, made.st_gid):
            try:
                os.fchown(descriptor, *ids)
            except OSError as error:
                if error.errno not in _UNSUPPORTED:
                    raise
                return (mode & ~0o070) | (mode & (mode << 3) & 0o070)  # no more than everyone had
        # One user's access list is not for another's file.
        has_same_owner = info and ids and info.st_uid == ids[0]
        if sys.platform == "linux" and original is not None and has_same_owner:
            with _IfSupported():  # the access list, which may forbid setting more, comes last
                for name in sorted(os.listxattr(original), reverse=True):
                    if not name.startswith("security."):
                        os.setxattr(descriptor, name, os.getxattr(original, name))
    return mode


def _status(file: str | int | None) -> os.stat_result | None:
    try:
        return None if file is None else os.stat(file)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _held(place: str | None) -> AbstractContextManager[str | int | None]:
    """A file to ask about: by a descriptor where its name may be swapped."""
    return _held_open(place) if place and reach.is_wary() else nullcontext(place)


@contextmanager
def _held_open(place: str) -> Iterator[int | None]:
    try:
        descriptor = reach.opened(place, os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        yield None
        return
    try:
        yield descriptor
    finally:
        os.close(descriptor)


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


def twin(source: str, place: str) -> list[str]:
    """Give a file or a symlink a second name, or a copy where it cannot or may not have one.

    Returns what has to be flushed besides the folder: the copy, if it made one.
    """
    if probes.is_link(source):
        if reach.is_exposed(source):  # the copy would be root's, which others trust
            raise reach.ForeignLink(source)
        with reach.entry(source) as (name, folder):
            symlink(os.readlink(name, dir_fd=folder), place)
        return []
    # A second name may look like another user's doing. On Windows it could not be discarded while
    # the file is open or read-only.
    if not (reach.is_exposed(source) or sys.platform == "win32"):
        try:
            with reach.entry(source) as (old, left), reach.entry(place) as (new, entered):
                os.link(old, new, src_dir_fd=left, dst_dir_fd=entered)
            return []
        except OSError as error:
            if error.errno not in (*_UNSUPPORTED, errno.EXDEV, errno.EMLINK):
                raise
    with open(source, "rb", opener=reach.opened) as stream:
        info = os.fstat(stream.fileno())
        pieces = iter(lambda: stream.read(_BLOCK), b"")
        create(place, pieces, stat.S_IMODE(info.st_mode), source, (info.st_uid, info.st_gid))
    return [place]


def symlink(target: str, place: str) -> None:
    with reach.entry(place) as (name, folder):
        os.symlink(target, name, dir_fd=folder)


def _is_marked_read_only(place: str) -> bool:
    """Windows neither deletes such a file nor flushes it."""
    return sys.platform == "win32" and not os.lstat(place).st_mode & stat.S_IWRITE


@waiting_if_held
def rename(source: str, place: str) -> None:
    with reach.entry(place) as (new, entered), reach.entry(source) as (old, left):
        return os.replace(old, new, src_dir_fd=left, dst_dir_fd=entered)


def can_rename(folder: str, other: str) -> bool:
    """Whether two folders are on one mount. One device may be mounted many times.

    Linux compares the mounts before it looks for the file, so a name that is not there tells.
    """
    name = f".mosaic-absent-{os.urandom(8).hex()}"
    try:
        rename(os.path.join(folder, name), os.path.join(other, name))
    except OSError as error:
        if error.errno == errno.EXDEV:
            return False
        if error.errno != errno.ENOENT:
            raise
    return os.stat(folder).st_dev == os.stat(other).st_dev


def is_labelled(folder: str) -> bool:
    """Whether SELinux labels a file after the folder that it is made in. A rename keeps that."""
    if sys.platform == "linux":
        with suppress(OSError):
            return bool(os.getxattr(folder, "security.selinux"))
    return False


def set_attribute(folder: str, name: str, value: str | None) -> None:
    """Set or remove a hint, on a file system that can hold one."""
    if sys.platform == "linux":
        with suppress(OSError), _held(folder) as held:
            if held is not None and value:
                os.setxattr(held, name, os.fsencode(value))
            elif held is not None:
                os.removexattr(held, name)


def make_folder(place: str, mode: int) -> None:
    with reach.entry(place) as (name, folder):
        os.mkdir(name, mode, dir_fd=folder)


def settle_folder(place: str, mode: int | None) -> None:
    """Give a new folder the mode that the umask took from it, and its owner."""
    if not reach.is_wary():
        if mode and os.stat(place).st_mode & 0o777 != mode & 0o777:
            os.chmod(place, mode)
        return
    descriptor = reach.opened(place, os.O_RDONLY | os.O_DIRECTORY)
    try:
        if not os.listdir(descriptor):  # or it is done already, or another has been put there
            above = os.stat(os.pardir, dir_fd=descriptor)
            if reach.is_another(above.st_uid):
                os.fchown(descriptor, above.st_uid, above.st_gid)
            if mode:
                os.fchmod(descriptor, mode)
    finally:
        os.close(descriptor)


def remove_folder(place: str) -> None:
    with reach.entry(place) as (name, folder):
        os.rmdir(name, dir_fd=folder)


def discard(place: str) -> None:
    """Remove something of mosaic's own, with all that it holds, if it is there."""
    if probes.is_plain_folder(place):
        with suppress(reach.ForeignLink):
            if not reach.is_exposed(place):  # where mosaic puts only files
                _discard_folder(place)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            _unlink(place)


def _discard_folder(place: str) -> None:
    if reach.is_wary():  # a rename may have brought in a folder that its owner still holds open
        import shutil

        shutil.rmtree(place)
        return
    if not os.access(place, os.R_OK | os.W_OK | os.X_OK):
        os.chmod(place, 0o700)
    with os.scandir(place) as entries:
        inside = [(entry.path, entry.is_dir(follow_symlinks=False)) for entry in entries]
    for path, is_folder in inside:
        if is_folder:
            _discard_folder(path)
        else:
            _unlink(path)
    os.rmdir(place)


def _unlink(place: str) -> None:
    if _is_marked_read_only(place):
        os.chmod(place, stat.S_IWRITE)
    with reach.entry(place) as (name, folder):
        os.unlink(name, dir_fd=folder)


def flush(places: Collection[str], stage: str | None = None) -> None:
    """Put files' contents, and folders' lists of names, on the disk. Never retry a failure.

    The places under `stage` were made by this run, so they are there, and on its device.
    """
    staged = sorted(place for place in places if stage and place.startswith(stage + os.sep))
    devices: dict[int, list[str]] = {_device(staged[0]): staged} if staged else {}
    for place in sorted(set(places).difference(staged)):
        with suppress(FileNotFoundError, NotADirectoryError):
            devices.setdefault(_device(place), []).append(place)
    for group in devices.values():
        if len(group) >= _MANY and _flush_file_system(group[0]):
            continue
        for place in group:
            _flush_one(place, barrier=place is group[-1])


def _device(place: str) -> int:
    return os.stat(reach.real(place) if reach.is_wary() else place).st_dev


@contextmanager
def flushing_ahead(places: Sequence[str]) -> Iterator[None]:
    """Have the disk start on many new files while other work goes on. They still need `flush`."""
    if len(places) < _MANY:
        yield
        return
    failures: list[OSError] = []

    def start() -> None:
        try:
            _flush_file_system(places[0])
        except OSError as error:
            failures.append(error)

    thread = Thread(target=copy_context().run, args=(start,))
    thread.start()
    try:
        yield
    finally:
        thread.join()
    if failures:  # a later flush may not report it again
        raise failures[0]


def _flush_one(place: str, barrier: bool) -> None:
    if sys.platform == "win32" and (probes.is_folder(place) or _is_marked_read_only(place)):
        return  # Windows cannot open a folder, and NTFS logs changes of name in order
    descriptor = reach.opened(place, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin" and barrier:  # fsync leaves the data in the drive's cache
            import fcntl

            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    except OSError as error:
        if error.errno not in _UNFLUSHABLE:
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

    descriptor = reach.opened(place, os.O_RDONLY)
    try:
        if ctypes.CDLL(None, use_errno=True).syncfs(descriptor):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), place)
    finally:
        os.close(descriptor)
    return True
