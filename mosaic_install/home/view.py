"""A home as planning and reporting see it: read-only, and remembering all that it showed."""

import json
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import filterfalse
from typing import Any, TypeVar

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes, reach
from mosaic_install.home.codec.bases import Bases
from mosaic_install.home.files import File, Node, Obstacle, is_dropping, read_node, unreadable
from mosaic_install.home.folders import is_within
from mosaic_install.home.locate import as_argument, command_line
from mosaic_install.home.paths import (
    BASES,
    KEPT_SUFFIX,
    LOCAL,
    LOCAL_TEXTS,
    OWN_FOLDER,
    RECORD,
    SOURCE_INDEX,
    TEXTS_SUFFIX,
    is_frameworks_own,
    is_own,
    is_state,
)
from mosaic_install.home.record import Install, Record, Stored
from mosaic_install.home.site import Site
from mosaic_install.home.source_index import SourceIndex
from mosaic_install.system.links import is_link_status
from mosaic_install.system.names import fault_here

Result = TypeVar("Result")
LoadRecord = Callable[["Home"], Stored]


class Home:
    """Paths are relative to `root`, with `/`. An absolute one names a file outside the home.

    One framework at a time is in focus. `install` is that one, and `record` has them all.
    `opening/reading.py` makes one.
    """

    unfinished = False
    """Whether this view sees through a run that has committed and not finished."""

    def __init__(self, site: Site, load_record: LoadRecord) -> None:
        root = site.root
        if probes.exists(root) and not probes.is_folder(root):
            raise MosaicError("no-home", f"{root} is not a folder. Name the home with --home DIR.")
        self.root = root
        self.site = site
        self.real = site.real()
        self._load_record = load_record
        self.seen: dict[str, Node] = {}
        """Everything read so far. A path reads the same for as long as this view lives."""
        self.private: tuple[str, ...] = ()
        self._focus: list[str] = []  # a stack, which the drafts of this home share
        self._folders: dict[str, str | Obstacle] = {"": self.real.root}
        repair = f"`{self.command('doctor')}` repairs it, or restore it from your dotfiles."
        self.bases = Bases(*self.packs(), advice=repair)
        self.source_index = SourceIndex(self.place(SOURCE_INDEX))

    def _look_through(self, other: "Home") -> None:
        """Share another view's folder, and all that it has read."""
        self.root, self.seen, self.private = other.root, other.seen, other.private
        self.site, self.real, self.source_index = other.site, other.real, other.source_index
        self._folders, self.bases, self._focus = other._folders, other.bases, other._focus

    def keep_out(self, paths: Iterable[str]) -> None:
        """Never read these files and folders."""
        self.private = tuple(dict.fromkeys((*self.private, *paths)))

    def packs(self) -> list[str]:
        """Where the files of recorded texts are."""
        names = (name for name in self._beside_record() if name.endswith(TEXTS_SUFFIX))
        committed = (os.path.join(self._record_folder, name) for name in names)
        local = _listed(self.place(LOCAL)) if probes.is_folder(self.place(LOCAL)) else []
        kept = (f"{LOCAL}/{name}" for name in sorted(local) if name.endswith(KEPT_SUFFIX))
        places = (self.place(LOCAL_TEXTS), *committed, *map(self.place, (*kept, BASES)))
        return [*filter(probes.is_file, places)]

    @cached_property
    def _record_folder(self) -> str:
        """Where `state.json` really is. If it links into dotfiles, its fellows lie there too."""
        return os.path.dirname(os.path.realpath(self.place(RECORD)))

    def _beside_record(self) -> list[str]:
        names = _listed(self._record_folder) if probes.is_folder(self._record_folder) else []
        return sorted(filter(is_frameworks_own, names))

    @cached_property
    def stored(self) -> Stored:
        return self._load_record(self)

    @cached_property
    def record(self) -> Record:
        self.stored.record.remember_secrets()
        return self.stored.record

    @property
    def focus(self) -> str:
        """The name of the framework in focus, which need not be installed yet."""
        return self._focus[-1] if self._focus else self.record.main

    @contextmanager
    def focused(self, name: str | None) -> Iterator[None]:
        """Put a framework in focus, for a home and all its drafts. None keeps the one that is."""
        self._focus.append(self.focus if name is None else name)
        try:
            yield
        finally:
            self._focus.pop()

    def apart(self, name: str) -> "Home":
        """The same view with a focus of its own, for another thread."""
        from copy import copy

        view = copy(self)
        view._focus = [name]
        return view

    def for_each(self, work: Callable[[], Result]) -> dict[str, Result]:
        """Do some work with each installed framework in focus in turn."""
        results = {}
        for name in self.record.installs:
            with self.focused(name):
                results[name] = work()
        return results

    @property
    def install(self) -> Install | None:
        return self.record.installs.get(self.focus)

    def command(self, *words: str) -> str:
        """A mosaic command for this home, to print."""
        return command_line(self.site, *words)

    def command_on(self, name: str, path: str, *options: str) -> str:
        """The same, for a command that takes a path in the home."""
        return self.command(name, as_argument(path), *options)

    def installed(self) -> Install:
        """The record, for the commands that cannot work without one."""
        if self.install is None:
            raise MosaicError("no-home", self.how_to_start())
        return self.install

    def how_to_start(self) -> str:
        """What to say of a home that has no record."""
        names = os.listdir(self.root) if probes.is_folder(self.root) else []
        if all(is_own(name) or is_dropping(name) for name in names):
            return f"Nothing is installed in {self.root}. Run `{self.command('init')}` to install."
        return (
            f"{self.root} has files, but no record of an install. To see how they would be "
            f"adopted, run `{self.command('upgrade', '--dry-run')}` if they are the bundled "
            f"framework's, or else `{self.command('add', 'SOURCE', '--dry-run')}`."
        )

    def read(self, path: str) -> Node:
        if path not in self.seen:
            self.seen[path] = self.read_afresh(path)
        return self.seen[path]

    def read_afresh(self, path: str) -> Node:
        location = self.location(path)
        if isinstance(location, Obstacle):
            return location
        if self.private and self._is_private(location):
            return Obstacle(path, "leads into a private folder, which mosaic never reads")
        return read_node(location, path)

    def data(self, path: str) -> bytes | None:
        """A file's bytes, or None when it is absent. Anything else there is an error."""
        node = self.read(path)
        if isinstance(node, Obstacle):
            raise blocked(node)
        return node.data if node else None

    def json(self, path: str) -> dict[str, Any]:
        """One of mosaic's own small JSON files, which is empty when it is absent."""
        try:
            return {**json.loads(self.data(path) or b"{}")}
        except (ValueError, TypeError, RecursionError) as error:
            raise MosaicError(
                "damaged-state",
                f"{self.place(path)} is damaged ({error}). Repair or delete it.",
            ) from error

    def has(self, path: str) -> bool:
        return isinstance(self.read(path), File)

    def names(self, folder: str) -> list[str]:
        """What a folder holds, sorted. A missing or private folder holds nothing."""
        location = self._folder(folder)
        if isinstance(location, Obstacle) or self._is_private(location):
            return []
        names = _listed(location)
        if folder == OWN_FOLDER:
            names = [*self._beside_record(), *filterfalse(is_frameworks_own, names)]
        if self.real.state and not folder:
            kept = filter(is_state, _listed(self.real.state))
            names = [*kept, *(name for name in names if not is_state(name))]
        return sorted(names)

    def is_folder(self, path: str) -> bool:
        location = self._folder(path)
        return isinstance(location, str) and probes.is_folder(location)

    def walk(self, folder: str, _visited: set[object] | None = None) -> Iterator[str]:
        """The paths of the files under a folder, without editors' droppings."""
        visited = _visited if _visited is not None else set()
        if self._folder(folder) in visited:  # links may lead back up
            return
        visited.add(self._folder(folder))
        for name in self.names(folder):
            path = f"{folder}/{name}" if folder else name
            if is_dropping(name) or name == ".git" or is_own(name):
                continue
            yield from self.walk(path, visited) if self.is_folder(path) else (path,)

    def location(self, path: str) -> str | Obstacle:
        """Where a path really is, with the links among its folders followed."""
        if os.path.isabs(path):
            return os.path.join(reach.real(os.path.dirname(path)), os.path.basename(path))
        folder, _, name = path.rpartition("/")
        if cause := fault_here(name):
            return Obstacle(path, cause)
        if self.real.state and not folder and is_state(name):
            return self.real.place(name)
        real = self._folder(folder)
        if folder == OWN_FOLDER and isinstance(real, str) and is_frameworks_own(name):
            real = self._record_folder
        return real + os.sep + name if isinstance(real, str) else real

    def place(self, path: str) -> str:
        """Where a path lies, with no link followed. Mosaic's own may be in the state folder."""
        return self.site.place(path)

    def snapshot(self, name: str) -> str:
        """Where a snapshot is."""
        return self.place(name)

    def same_place(self, one: str, other: str) -> bool:
        """Whether two paths are one folder entry, through a linked folder or a folded name."""
        first, second = self.location(one), self.location(other)
        if isinstance(first, Obstacle) or isinstance(second, Obstacle):
            return False
        try:
            info = os.lstat(first)
            return first == second or (
                info.st_nlink == 1 and os.path.samestat(info, os.lstat(second))
            )
        except OSError:
            return first == second

    def _folder(self, folder: str) -> str | Obstacle:
        if folder not in self._folders:
            found = self.location(folder)
            self._folders[folder] = _as_folder(found, folder) if isinstance(found, str) else found
        return self._folders[folder]

    def _is_private(self, location: str) -> bool:
        if probes.is_link(location):
            location = os.path.realpath(location)
        places = (self._private_place(path) for path in self.private)
        return any(isinstance(place, str) and is_within(location, place) for place in places)

    def _private_place(self, path: str) -> str | Obstacle:
        return self._folder(path[:-1]) if path.endswith("/") else self.location(path)


def _as_folder(location: str, path: str) -> str | Obstacle:
    """Where a folder is or would be, if a link to it is followed."""
    info = probes.status(location, follow=False)
    if info is None:
        return location
    if is_link_status(info):
        if probes.is_folder(location):
            return _followed(location, path)
    elif stat.S_ISDIR(info.st_mode):
        return location
    return Obstacle(path, "is not a folder, where one belongs")


def _followed(link: str, path: str) -> str | Obstacle:
    try:
        return reach.real(link)
    except reach.ForeignLink as foreign:
        return Obstacle(path, foreign.cause)


def _listed(location: str) -> list[str]:
    try:
        return reach.listed(location)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise unreadable(location, error) from error


def blocked(obstacle: Obstacle) -> MosaicError:
    return MosaicError("blocked", f"{obstacle}. Move it out of the way, then run this again.")
