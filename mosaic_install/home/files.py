"""What can stand at a path, and how it is read."""

import errno
import os
import re
import stat
from collections.abc import Callable
from hashlib import sha1
from typing import Any, NamedTuple, TypeVar

from mosaic_install.errors import MosaicError, windows_advice
from mosaic_install.home import reach
from mosaic_install.system.held_files import waiting_if_held

MAX_FILE_BYTES = 32 * 2**20
_CLOCK_SLACK = 2 * 10**9
"""How far a file's time may lag the clock, in nanoseconds: FAT counts in steps of two seconds."""
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_DROPPING = re.compile(r"\.DS_Store|Thumbs\.db|\._.*|\.#.*|#.*#|\..*\.sw[a-p]|.*~")


Ids = tuple[int, int]
"""A user's number and a group's."""
_Owned = TypeVar("_Owned", bound=type)


def equal_but_for_owners(kind: _Owned) -> _Owned:
    """Make a named tuple compare and hash without `ids`, its last field."""

    def equal(one: Any, other: Any) -> bool:
        return type(one) is type(other) and one[:-1] == other[:-1]

    def unequal(one: Any, other: Any) -> bool:
        return not equal(one, other)

    def hashed(one: Any) -> int:
        return hash(one[:-1])

    for name, method in {"__eq__": equal, "__ne__": unequal, "__hash__": hashed}.items():
        setattr(kind, name, method)
    return kind


@equal_but_for_owners
class File(NamedTuple):
    """A regular file. With `link`, the path is a symlink and the rest describes its target."""

    data: bytes
    mode: int
    link: str | None = None
    ids: Ids | None = None
    """Whose it is. A file that is yet to be made may leave that open, so `==` leaves it out."""


def changes_hands(before: object, after: object) -> bool:
    """Whether two files, or their fingerprints, are known to differ in user or group."""
    old, new = getattr(before, "ids", None), getattr(after, "ids", None)
    return bool(old and new and old != new)


class Obstacle(NamedTuple):
    """Something that is not a file, at `path`: the file's own, or one of its folders."""

    path: str
    cause: str

    def __str__(self) -> str:
        return f"{self.path} {self.cause}"


Node = File | Obstacle | None
"""None is an absent file."""


class Blob:
    """Bytes known by their digest, and fetched only when they are needed.

    Unless it is a LocalText, it is just what a release shipped.
    """

    __slots__ = ("digest", "fetch")

    def __init__(self, digest: str, fetch: Callable[[str], bytes]) -> None:
        self.digest = digest
        self.fetch = fetch

    @staticmethod
    def of(data: bytes) -> "Blob":
        """A text that was made here."""
        return LocalText.made(data, None)

    @property
    def shareable(self) -> "Blob | None":
        """What git may be given of it."""
        return self

    def read(self) -> bytes:
        return self.fetch(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blob) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)


class LocalText(Blob):
    """A text that may hold answers, paths or the user's words, and so stays on this machine."""

    __slots__ = ("_template",)

    def __init__(
        self, digest: str, fetch: Callable[[str], bytes], template: Blob | None = None
    ) -> None:
        super().__init__(digest, fetch)
        self._template = template

    @staticmethod
    def made(data: bytes, template: Blob | None) -> "LocalText":
        return LocalText(digest(data), lambda _: data, template and template.shareable)

    @property
    def shareable(self) -> Blob | None:
        """The shipped text that it was filled in from, if it was."""
        return self._template


def digest(data: bytes) -> str:
    """Git's blob id, so that a git source can tell what changed without reading it."""
    hashed = sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    hashed.update(data)
    return hashed.hexdigest()


def is_dropping(name: str) -> bool:
    """Whether an editor or a file manager left this file behind."""
    return _DROPPING.fullmatch(name) is not None


def is_inside(path: str) -> bool:
    """Whether a relative path stays in its folder, on every platform."""
    parts = f"/{path}/"
    odd = "//" in parts or "/./" in parts or "/../" in parts
    return not (odd or "\\" in path or "\0" in path or path[1:2] == ":")


def read_node(location: str, path: str) -> Node:
    """Read what is at `location`, following a symlink. `path` names it in messages."""
    link = None
    try:
        info = os.lstat(location)
        if stat.S_ISLNK(info.st_mode):
            link = os.readlink(location)
            info = os.stat(reach.real(location))
        if not stat.S_ISREG(info.st_mode):
            kind = "a folder" if stat.S_ISDIR(info.st_mode) else "a pipe, socket or device"
            return Obstacle(path, f"is {kind}, where a file belongs")
        file = read_regular(location)
        return file._replace(link=link) if link else file
    except reach.ForeignLink as foreign:
        return Obstacle(path, foreign.cause)
    except (FileNotFoundError, NotADirectoryError):
        return Obstacle(path, f"is a link to {link}, which is missing") if link else None
    except OSError as error:
        if error.errno == errno.ELOOP:
            return Obstacle(path, "is a link that leads in a loop")
        raise unreadable(location, error) from error


def read_file(location: str) -> tuple[bytes, int]:
    """A regular file's bytes and mode."""
    data, info = read_with_info(location)
    return data, stat.S_IMODE(info.st_mode)


def read_regular(location: str) -> File:
    """Its bytes, mode and owner come from one descriptor, so they are one file's."""
    data, info = read_with_info(location)
    return File(data, stat.S_IMODE(info.st_mode), None, (info.st_uid, info.st_gid))


@waiting_if_held
def read_with_info(location: str) -> tuple[bytes, os.stat_result]:
    """A file's bytes and status. Bare system calls halve the cost over thousands of files."""
    descriptor = reach.opened(location, _READ_FLAGS)
    try:
        info = os.fstat(descriptor)
        check_size(location, info.st_size)
        data = os.read(descriptor, info.st_size + 1)
        if len(data) != info.st_size:  # a short read, or a file that is growing
            with open(descriptor, "rb", closefd=False) as rest:
                data += rest.read(MAX_FILE_BYTES)
            check_size(location, len(data))
        return data, info
    finally:
        os.close(descriptor)


def is_older(info: os.stat_result, moment: int) -> bool:
    """Whether a file's times show that it has not changed since a moment, in nanoseconds."""
    return is_before(max(info.st_ctime_ns, info.st_mtime_ns), moment)


def is_before(file_time: int, moment: int) -> bool:
    has_fine_times = file_time % 10**9 != 0
    return file_time < moment - (_CLOCK_SLACK // 100 if has_fine_times else _CLOCK_SLACK)


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise MosaicError(
            "limit",
            f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MiB for one file. "
            "Shorten it or move it elsewhere, then run this again.",
        )


def unreadable(location: str, error: OSError) -> MosaicError:
    advice = windows_advice(error) or "Make it and its folder readable by you (chown, chmod)"
    return MosaicError(
        "unreadable",
        f"{location} cannot be read ({error.strerror}). {advice}, then run this again.",
    )
