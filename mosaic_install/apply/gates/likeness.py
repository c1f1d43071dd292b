"""A scratch folder that looks as a home will once a Plan is written.

The scratch folder stands for `/`. The home lies in it at its own path, under folders with the
owners and modes of the real ones, so exactly those who can read a file can read its copy. What is
not copied is a link to the real thing: all around the home, and whatever in it is private,
unreadable, special or large.
"""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from mosaic_install.apply.prepare import place_of, writes_of
from mosaic_install.home import probes, reach
from mosaic_install.home.files import File, Ids
from mosaic_install.home.folders import is_within, upwards
from mosaic_install.home.paths import is_own
from mosaic_install.home.view import Home
from mosaic_install.plan.model import Plan

LARGEST_COPY = 2**20
"""In bytes, for a file that is not managed."""
MOST_ENTRIES = 2000
"""In a folder that holds no managed file."""
_ACCESS_LIST = "system.posix_acl_access"


class Likeness:
    """A `place` is a real location, and `top + place` is its likeness."""

    def __init__(self, home: Home, plan: Plan, top: str) -> None:
        self.top = top
        self._root = home.real.root
        self.staged = top + self._root
        changes = (c for c in plan.changes if not (os.path.isabs(c.path) or is_own(c.path)))
        self._written = {w.place: w.after for c in changes for w in writes_of(home, c)}
        self._folder_modes = {place_of(home, path): mode for path, mode in plan.folders.items()}
        self._private = {os.path.realpath(place_of(home, p.rstrip("/"))) for p in home.private}
        managed = (path for install in plan.after.installs.values() for path in install.files)
        places = (place_of(home, path) for path in managed)  # whose folders are real already
        self._managed = {os.path.realpath(p) if probes.is_link(p) else p for p in places}
        self._needed: dict[str, set[str]] = {self._root: set()}
        """The folders that cannot be links, each with the names in it that make it so."""
        for place in (self._root, *self._written, *self._managed):
            for each in upwards(place):
                folder, name = os.path.split(each)
                is_known = folder in self._needed
                self._needed.setdefault(folder, set()).update([name] if name else [])
                if is_known:  # and so are those above it
                    break
        self._spellings = {os.fsencode(home.root), os.fsencode(self._root)}
        either = b"|".join(map(re.escape, self._spellings))
        self._mention = re.compile(rb"(?<![\w.~})-])(?:%s)(?![\w.-])" % either)

    def build(self) -> None:
        with _opened(os.sep, None) as source:
            self._fill(os.sep, source)
        if os.geteuid() == 0:  # the validator may drop to a service's user
            os.chmod(self.top, 0o711)

    def _fill(self, folder: str, source: int | None) -> None:
        """Each step down goes by descriptor, so a link that is swapped in leads nowhere."""
        names = set(self._needed.get(folder, ()))
        if source is not None:
            names.update(os.listdir(source))
        for name in names:
            place = os.path.join(folder, name)
            if place != self.top and not (folder == self._root and is_own(name)):
                self._place(place, source)

    def _place(self, place: str, parent: int | None) -> None:
        info = _look(place, parent)
        if file := self._written.get(place):
            self._write(place, file, info or _look_above(place))
        elif place in self._needed and self._stays_a_folder(place, info):
            self._folder(place, parent, info)
        elif info is None or place in self._written:
            return
        elif place in self._private or not (self._is_in_home(place) or place in self._managed):
            os.symlink(place, self.top + place)
        else:
            self._copy(place, parent, info)

    def _copy(self, place: str, parent: int | None, info: os.stat_result) -> None:
        if stat.S_ISLNK(info.st_mode):
            return self._link(place, os.readlink(_name(place, parent), dir_fd=parent))
        if stat.S_ISDIR(info.st_mode) and os.access(place, os.R_OK) and not is_large(place):
            return self._folder(place, parent, info)
        is_wanted = info.st_size <= LARGEST_COPY or place in self._managed
        may_be_foreign = info.st_nlink > 1 and reach.is_wary()
        if stat.S_ISREG(info.st_mode) and is_wanted and not may_be_foreign:
            with _opened(place, parent) as source:
                if source is not None and os.path.samestat(info, os.fstat(source)):
                    with open(source, "rb", closefd=False) as stream:
                        return self._write(place, File(stream.read(), info.st_mode), info)
        return os.symlink(place, self.top + place)

    def _stays_a_folder(self, place: str, info: os.stat_result | None) -> bool:
        if info and stat.S_ISDIR(info.st_mode):
            return True
        below = (os.path.join(place, name) for name in self._needed[place])
        return place == self._root or any(
            self._written.get(each) or (each in self._needed and self._stays_a_folder(each, None))
            for each in below
        )

    def _folder(self, place: str, parent: int | None, info: os.stat_result | None) -> None:
        there = info if info and stat.S_ISDIR(info.st_mode) else None
        os.mkdir(self.top + place)
        if there:
            with _opened(place, parent) as source:
                self._fill(place, source)
        else:
            self._fill(place, None)
        if self._folder_modes.get(place, 0) is None and not os.listdir(self.top + place):
            return os.rmdir(self.top + place)
        mode = (there or os.stat(self.top + place)).st_mode
        return self._set_access(
            place, self._folder_modes.get(place) or mode, there or _look_above(place)
        )

    def _write(self, place: str, file: File, owner: os.stat_result) -> None:
        if file.link:
            return self._link(place, file.link)
        data = file.data
        # An absolute include must lead to the new text too.
        if any(root in data for root in self._spellings) and b"\0" not in data:
            data = self._mention.sub(lambda _: os.fsencode(self.staged), data)
        with open(self.top + place, "xb") as copy:
            copy.write(data)
        return self._set_access(place, file.mode, owner, file.ids)

    def _link(self, place: str, text: str) -> None:
        target = os.path.join(os.path.dirname(place), text)
        if os.path.isabs(text) or not self._is_in_home(os.path.normpath(target)):
            text = os.path.realpath(target)
            if self._is_in_home(text) or os.path.dirname(text) in self._needed:
                text = self.top + text
        os.symlink(text, self.top + place)

    def _set_access(
        self, place: str, mode: int, owner: os.stat_result, ids: Ids | None = None
    ) -> None:
        with suppress(OSError):  # only root may give files away, and not to an unmapped user
            os.chown(self.top + place, *(ids or (owner.st_uid, owner.st_gid)))
        with suppress(OSError, AttributeError):  # most files, and some systems, have no list
            access = os.getxattr(place, _ACCESS_LIST, follow_symlinks=False)
            os.setxattr(self.top + place, _ACCESS_LIST, access)
        os.chmod(self.top + place, mode & 0o777)

    def _is_in_home(self, place: str) -> bool:
        return is_within(place, self._root)


def _name(place: str, parent: int | None) -> str:
    return place if parent is None else os.path.basename(place)


def _look(place: str, parent: int | None) -> os.stat_result | None:
    try:
        return os.lstat(_name(place, parent), dir_fd=parent)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None


def _look_above(place: str) -> os.stat_result:
    """What is new belongs to the owner of the folder that it comes into."""
    return next(filter(None, (_look(folder, None) for folder in upwards(place))))


@contextmanager
def _opened(place: str, parent: int | None) -> Iterator[int | None]:
    """A descriptor, or None for what may not be read."""
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    try:
        descriptor = os.open(_name(place, parent), flags, dir_fd=parent)
    except PermissionError:
        yield None
        return
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def is_large(folder: str) -> bool:
    entries = (name for _, folders, files in os.walk(folder) for name in (*folders, *files))
    return any(islice(entries, MOST_ENTRIES, None))
