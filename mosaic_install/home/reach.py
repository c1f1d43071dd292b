"""How root reaches a place when another user may be changing the folders on the way.

One rule holds while it is wary: a link counts only where nobody but root could have put it. No
check comes before the act, so nothing can be swapped in between. Each folder is opened from the
one above it without following links, and the act is relative to the last.
"""

import errno
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from typing import NamedTuple

_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
_FOLDER = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0) | _NO_FOLLOW
_MOST_LINKS = 40
_MAY_BE_A_LINK = (errno.ELOOP, errno.ENOTDIR, errno.EMLINK)
"""What systems say when `O_NOFOLLOW` meets one."""
_wary = ContextVar("wary", default=False)


class ForeignLink(NotADirectoryError):
    """A link that another user could have made. Like a file in the way, it leads nowhere."""

    def __init__(self, place: str, kind: str = "is a link") -> None:
        self.cause = f"{kind} in a folder that another user can change, so root does not use it"
        super().__init__(errno.ENOTDIR, f"It {self.cause}", place)


class Way(NamedTuple):
    real: str
    exposed_by: str | None
    """The first folder in which another user could replace a part of it."""


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def is_another(user: int) -> bool:
    """Whether a user is other than root. In a user namespace, the real root still owns `/`."""
    return user != 0 and user != os.stat(os.sep).st_uid


def is_wary() -> bool:
    return _wary.get()


@contextmanager
def wary(on: bool) -> Iterator[None]:
    token = _wary.set(on)
    try:
        yield
    finally:
        _wary.reset(token)


def real(place: str) -> str:
    """A place, with the links that count followed."""
    return way_to(place).real if is_wary() else os.path.realpath(place)


def real_if_usable(place: str) -> str:
    """The same, for a question about a place. Behind a link that does not count, it is as named."""
    try:
        return real(place)
    except ForeignLink:
        return os.path.abspath(place)


def is_exposed(place: str) -> bool:
    """Whether root has to reckon with another user replacing what is at a place."""
    if not is_wary():
        return False
    folder = way_to(os.path.dirname(place))
    return bool(folder.exposed_by) or _can_replace(_look(folder.real), _look(place))


def way_to(place: str) -> Way:
    """Only what nobody else can change is followed, so the answer cannot be raced."""
    here, exposed_by, links = os.sep, None, 0
    folder = _look(here)
    names = os.path.join(os.getcwd() if not os.path.isabs(place) else "", place).split(os.sep)
    while names:
        name = names.pop(0)
        if name in ("", os.curdir):
            continue
        there = os.path.dirname(here) if name == os.pardir else os.path.join(here, name)
        info = _look(there)
        if info and name != os.pardir and not exposed_by and _can_replace(folder, info):
            exposed_by = here
        if not (info and stat.S_ISLNK(info.st_mode)):
            here, folder = there, info
            continue
        if exposed_by:
            raise ForeignLink(there)
        if (links := links + 1) > _MOST_LINKS:
            return Way(os.path.join(there, *names), None)  # a loop, which nothing can open
        target = os.readlink(there)
        names = [*target.split(os.sep), *names]
        if os.path.isabs(target):
            here, folder = os.sep, _look(os.sep)
    return Way(here, exposed_by)


def entry(place: str) -> AbstractContextManager[tuple[str, int | None]]:
    """A name and a `dir_fd` for a place, to give to a call that follows no last link."""
    return _wary_entry(place) if is_wary() else nullcontext((place, None))


@contextmanager
def _wary_entry(place: str) -> Iterator[tuple[str, int]]:
    folder, name = os.path.split(place)
    try:
        descriptor = _opened_real(folder, _descend)
        try:
            yield name or os.curdir, descriptor
        finally:
            os.close(descriptor)
    except OSError as error:
        if not os.path.isabs(str(error.filename)):
            error.filename = place
        del error.filename2
        raise


def _opened_real(place: str, opener: Callable[[str], int]) -> int:
    """`opener` follows no link. Most places have none, and are real as they are named."""
    if place.startswith(os.sep) and os.pardir not in place:
        try:
            return opener(place)
        except OSError as error:
            if error.errno not in _MAY_BE_A_LINK:
                raise
    return opener(real(place))


def _descend(folder: str) -> int:
    descriptor = os.open(os.sep, _FOLDER)
    for name in filter(None, folder.split(os.sep)):
        above = descriptor
        try:
            descriptor = os.open(name, _FOLDER, dir_fd=above)
        finally:
            os.close(above)
    return descriptor


def opened(place: str, flags: int, mode: int = 0o600) -> int:
    """`os.open`. A file with a second name may be one from anywhere, so that is a link too."""
    if not is_wary():
        return os.open(place, flags, mode)
    return _opened_real(place, partial(_opened_entry, flags=flags, mode=mode))


def _opened_entry(place: str, flags: int, mode: int) -> int:
    with _wary_entry(place) as (name, folder):
        descriptor = os.open(name, flags | _NO_FOLLOW | os.O_NONBLOCK, mode, dir_fd=folder)
        try:
            info = os.fstat(descriptor)
            is_sound = stat.S_ISDIR(info.st_mode) or _is_only_name(name, folder, info)
            if not is_sound and is_exposed(place):
                raise ForeignLink(place, "has a second name (a hard link)")
        except BaseException:
            os.close(descriptor)
            raise
    return descriptor


def _is_only_name(name: str, folder: int, info: os.stat_result) -> bool:
    """An open file's one name must be this one, and not the other that it had a moment ago."""
    try:
        named = os.lstat(name, dir_fd=folder)
    except FileNotFoundError:
        return False
    return (info.st_nlink, named.st_nlink) == (1, 1) and _state(info) == _state(named)


def listed(folder: str) -> list[str]:
    """`os.listdir`."""
    if not is_wary():
        return os.listdir(folder)
    descriptor = opened(folder, _FOLDER)
    try:
        return os.listdir(descriptor)
    finally:
        os.close(descriptor)


def heir_ids(folder: str) -> tuple[int, int]:
    """The user and group of a new file in a folder. What root adds to a user's is that user's."""
    info = os.stat(real(folder))
    if is_wary() and is_another(info.st_uid):
        return info.st_uid, info.st_gid
    return os.geteuid(), info.st_gid if info.st_mode & stat.S_ISGID else os.getegid()


def _state(info: os.stat_result) -> tuple[int, int, int]:
    return info.st_dev, info.st_ino, info.st_ctime_ns


def _look(place: str) -> os.stat_result | None:
    try:
        return os.lstat(place)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _can_replace(folder: os.stat_result | None, held: os.stat_result | None) -> bool:
    """Whether anyone but root can put something else under a name in a folder."""
    if folder is None or is_another(folder.st_uid):
        return True
    if folder.st_mode & stat.S_ISVTX and held and not is_another(held.st_uid):  # as in /tmp
        return not stat.S_ISDIR(held.st_mode) and held.st_nlink > 1
    return bool(folder.st_mode & 0o022)
