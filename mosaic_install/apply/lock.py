"""One writer at a time. The lock is the operating system's, so it dies with its holder."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mosaic_install.apply import disk
from mosaic_install.errors import MosaicError
from mosaic_install.home import probes, reach, state_folder
from mosaic_install.home.files import File, read_node
from mosaic_install.home.paths import CLAIM, LOCAL, LOCAL_IGNORE, LOCK
from mosaic_install.home.site import Site

PATIENCE = 30.0
IGNORE_ALL = b"*\n"
LOCK_FILES = (LOCK, LOCAL_IGNORE, CLAIM)
"""What taking the lock makes. If the local folder holds no more, they go with it."""


@contextmanager
def locked(site: Site, waiting: Callable[[str], None]) -> Iterator[None]:
    """Hold the home's lock. If nothing else is left in the folders made for it, they go too."""
    made: list[str] = []
    try:
        descriptor = _acquire(site, made, waiting)
        try:
            os.ftruncate(descriptor, 0)
            os.write(descriptor, f"process {os.getpid()}, since {time.strftime('%X')}".encode())
            _make_folder(site.root, 0o777, made)
            _hide(site, made)
            if site.state:
                _claim(site)
            yield
        finally:
            _release(descriptor, site)
    finally:
        for folder in reversed(made):
            with suppress(OSError):
                disk.remove_folder(folder)


def _acquire(site: Site, made: list[str], waiting: Callable[[str], None]) -> int:
    local, lock = site.place(LOCAL), site.place(LOCK)
    deadline = time.monotonic() + _patience()
    while True:
        try:
            _make_folder(local, 0o700, made)
            if site.state:  # again, now that it is there: someone else may have made it
                state_folder.check(site)
            descriptor = os.open(lock, os.O_RDWR | os.O_CREAT, 0o600)
        except FileNotFoundError:  # another run has just removed the folder
            if time.monotonic() > deadline:
                raise
            continue
        # The holder removes the file as it leaves, so a lock counts only while it has the name.
        with suppress(FileNotFoundError):
            if _try_lock(descriptor) and os.path.samestat(os.fstat(descriptor), os.stat(lock)):
                return descriptor
        holder = os.read(descriptor, 80).decode(errors="replace") or "just starting"
        os.close(descriptor)
        if time.monotonic() > deadline:
            raise MosaicError(
                "locked",
                f"Another mosaic ({holder}) holds {lock}. Nothing was changed. "
                "Run this again when it has finished.",
            )
        waiting(f"Waiting for another mosaic ({holder})")
        time.sleep(0.05)


def _patience() -> float:
    seconds = os.environ.get("MOSAIC_LOCK_WAIT", "")
    if seconds and not seconds.isdecimal():
        raise MosaicError("usage", f"MOSAIC_LOCK_WAIT is {seconds!r}. Set it to whole seconds.")
    return float(seconds or PATIENCE)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(descriptor, 4096, os.SEEK_SET)  # past the holder's name, which others read
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            except OSError:  # wine gives no error number
                return False
            finally:
                os.lseek(descriptor, 0, os.SEEK_SET)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _make_folder(folder: str, mode: int, made: list[str]) -> None:
    if not probes.is_folder(folder):
        _make_folder(os.path.dirname(folder), 0o755 if reach.is_wary() else 0o777, made)
        made.append(folder)
        with suppress(FileExistsError):
            disk.make_folder(folder, mode)
            disk.settle_folder(folder, None)


def _hide(site: Site, made: list[str]) -> None:
    """Hide the folder from other users and from git, before anything goes into it."""
    local, ignore = site.place(LOCAL), site.place(LOCAL_IGNORE)
    if os.stat(local).st_mode & 0o077:
        with suppress(PermissionError):  # some file systems have no modes
            os.chmod(local, 0o700)
    if _ensure(ignore, IGNORE_ALL) or made:
        disk.flush([ignore, *map(os.path.dirname, made)])


def _claim(site: Site) -> None:
    """Tie a state folder and its home together, before there is a journal for another to find."""
    state_folder.check(site)  # again: another home may have held the lock
    real = site.real()
    if _ensure(site.place(CLAIM), state_folder.claim_for(real)):
        disk.flush([site.place(CLAIM), site.place(LOCAL)])
    disk.set_attribute(real.root, state_folder.POINTER, real.state)


def _ensure(place: str, data: bytes) -> bool:
    """Returns whether the file had to be written."""
    found = read_node(place, place)
    if isinstance(found, File) and found.data == data:
        return False
    disk.discard(place)
    disk.create(place, [data])
    return True


def _release(descriptor: int, site: Site) -> None:
    if sys.platform == "win32":  # which removes no file that anyone has open
        with suppress(OSError):
            os.close(descriptor)
    with suppress(OSError):
        left = {f"{LOCAL}/{name}" for name in os.listdir(site.place(LOCAL))} - {LOCK}
        if left.issubset(LOCK_FILES):
            for path in left:
                os.unlink(site.place(path))
        os.unlink(site.place(LOCK))
    if sys.platform != "win32":
        with suppress(OSError):  # the lock is let go whatever it says, and the run has ended
            os.close(descriptor)
