"""The files of a source, and the kind of source that is a plain folder."""

import os
import stat
from collections.abc import Callable, Container, Iterable
from typing import NamedTuple, Protocol

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, digest, read_file, read_with_info, unreadable
from mosaic_install.home.source_index import FolderIndex
from mosaic_install.system import names
from mosaic_install.system.links import is_link_entry
from mosaic_install.system.modes import HAS_MODES

MAX_FILES = 200_000
MAX_DEPTH = 64
MAX_BYTES = 2**30
_LEADS_OUT = "is a link that leads out of the source"
_CACHE_ENDINGS = (
    *("/__pycache__/", "/__MACOSX/", "/.hypothesis/", "/.ipynb_checkpoints/", "/.tox/", "/.nox/"),
    *(f"/.{tool}cache/" for tool in ("", "pytest_", "mypy_", "ruff_", "parcel-", "sass-")),
    *(".dist-info/", ".egg-info/", ".pyc", ".pyo", "/.eslintcache", "/Desktop.ini", "/desktop.ini"),
)


class SourceFile(NamedTuple):
    blob: Blob
    executable: bool
    closed: bool = False
    """Nobody but its owner may read it."""


class Unusable(Blob):
    """In the place of a bad link or a submodule, which does no harm in a part that is left out."""

    __slots__ = ("cause",)

    def __init__(self, cause: MosaicError) -> None:
        def refuse(_: str) -> bytes:
            raise MosaicError("source", self.cause)

        super().__init__(digest(b"\0unusable"), refuse)
        self.cause = str(cause)


class Tree(Protocol):
    """Paths are relative to the tree's top, which is "", and have no final slash."""

    @property
    def name(self) -> str:
        """What to call it in a message."""

    def file(self, path: str) -> SourceFile | None: ...

    def files(self, folder: str, skip: Callable[[str], bool]) -> dict[str, SourceFile] | None:
        """The files under a folder, by path from it, or None if there is no such folder.

        `skip` is asked about each file, and about each subfolder with a final slash.
        """

    def folders(self, folder: str) -> list[str]:
        """The names of a folder's subfolders."""

    def subtree(self, folder: str) -> "Tree": ...


class Known(NamedTuple):
    """What a home already knows of a folder's files."""

    installed: Container[str]
    """The digests of the texts that it has."""
    digests: FolderIndex


class FolderTree:
    """Files are hashed as they are listed and read again when needed, so memory stays flat.

    Given what is `known`, it keeps the texts that are not installed, which a plan will need.
    One with a `name` of its own is a folder of the cache, so nothing beside it is the source's.
    """

    def __init__(self, folder: str, known: Known | None = None, name: str | None = None) -> None:
        self._known = known
        self._kept: dict[str, bytes] = {}
        self._scripts: set[str] = set()
        """By digest. Where files have no modes, these are the executable ones."""
        self.name = name or folder
        self._folder = folder
        self._real = os.path.join(os.path.realpath(folder), "")
        self._bounds = self._real
        self._locations: dict[str, str] = {}
        self._bytes = 0
        self._listed = 0

    def file(self, path: str) -> SourceFile | None:
        location = self._inside(path)
        return self._hash(location) if os.path.isfile(location) else None

    def files(self, folder: str, skip: Callable[[str], bool]) -> dict[str, SourceFile] | None:
        top = self._inside(folder)
        if not os.path.isdir(top):
            return None
        locations, unusable = {}, {}
        pending = [("", top)]
        while pending:
            prefix, location = pending.pop()
            with os.scandir(location) as listing:
                entries = list(listing)
            self._listed += len(entries)
            check_limits(self.name, self._listed, prefix.count("/"))
            for entry in entries:
                path = prefix + names.meant(entry.name) + ("/" if entry.is_dir() else "")
                if skip(path):
                    continue
                if entry.is_file(follow_symlinks=False):  # most are
                    locations[path] = entry.path
                elif cause := self._fault(entry):
                    error = refused(self._named(entry.path), cause)
                    unusable[path.removesuffix("/")] = SourceFile(Unusable(error), False)
                elif entry.is_file():
                    locations[path] = entry.path
                else:
                    pending.append((path, entry.path))
        return {path: self._hash(location) for path, location in locations.items()} | unusable

    def folders(self, folder: str) -> list[str]:
        location = self._inside(folder)
        if not os.path.isdir(location):
            raise MosaicError(
                "source", f"{self._named(location)} is not a folder. Correct the path."
            )
        with os.scandir(location) as listing:
            return sorted(e.name for e in listing if e.is_dir() and not e.name.startswith("."))

    def subtree(self, folder: str) -> "FolderTree":
        beside = folder.startswith("../")
        location = os.path.join(self._real, folder) if beside else self._inside(folder)
        if self.name == self._folder:
            return FolderTree(location)
        if not _holds(self._bounds, location):
            raise MosaicError(
                "source", f"{self.name}/{folder} lies outside the source. Correct the path."
            )
        tree = FolderTree(location, name=f"{self.name}/{folder}".rstrip("/"))
        tree._bounds = self._bounds
        return tree

    def _named(self, location: str) -> str:
        return self.name + location.removeprefix(os.path.normpath(self._folder))

    def _fault(self, entry: os.DirEntry[str]) -> str | None:
        if is_link_entry(entry) and not _holds(self._real, entry.path):
            return _LEADS_OUT
        return None if entry.is_file() or entry.is_dir() else "is a broken link, a pipe or a device"

    def _inside(self, path: str) -> str:
        location = os.path.normpath(os.path.join(self._folder, names.stored(path)))
        if not _holds(self._real, location):
            raise refused(self._named(location), _LEADS_OUT)
        return location

    def _hash(self, location: str) -> SourceFile:
        try:
            name, info = self._indexed(location) or self._read(location)
        except OSError as error:
            raise unreadable(location, error) from error
        self._bytes += info.st_size
        if self._bytes > MAX_BYTES:
            check_limits(self.name, size=self._bytes)
        self._locations[name] = location
        executable = bool(info.st_mode & stat.S_IXUSR) if HAS_MODES else name in self._scripts
        return SourceFile(Blob(name, self._fetch), executable, is_closed(info.st_mode))

    def _indexed(self, location: str) -> tuple[str, os.stat_result] | None:
        """A file that has not changed since it was installed need not be read."""
        if not (self._known and self._known.digests.saved):
            return None
        info = os.stat(location)
        name = self._known.digests.look_up(info)
        return (name, info) if name and name in self._known.installed else None

    def _read(self, location: str) -> tuple[str, os.stat_result]:
        data, info = read_with_info(location)
        name = digest(data)
        if not HAS_MODES and data.startswith(b"#!"):
            self._scripts.add(name)
        if self._known:
            self._known.digests.note(info, name)
            if name not in self._known.installed:
                self._kept[name] = data
        return name, info

    def _fetch(self, wanted: str) -> bytes:
        if wanted in self._kept:
            return self._kept[wanted]
        data, _ = read_file(self._locations[wanted])
        if digest(data) != wanted:
            raise MosaicError(
                "source", f"{self._locations[wanted]} changed while it was read. Run this again."
            )
        return data


def _holds(real_folder: str, location: str) -> bool:
    return os.path.join(os.path.realpath(location), "").startswith(real_folder)


def refuse_unusable(blobs: Iterable[Blob]) -> None:
    for blob in blobs:
        if isinstance(blob, Unusable):
            raise MosaicError("source", blob.cause)


def is_closed(mode: int) -> bool:
    return not mode & (stat.S_IRGRP | stat.S_IROTH)


def is_cache(path: str) -> bool:
    """Whether a tool made this for its own use. A folder's path ends in a slash."""
    return f"/{path}".endswith(_CACHE_ENDINGS)


def check_limits(name: str, files: int = 0, depth: int = 0, size: int = 0) -> None:
    limits = (
        (files, MAX_FILES, f"{MAX_FILES:,} files"),
        (depth, MAX_DEPTH, f"{MAX_DEPTH} nested folders"),
        (size, MAX_BYTES, f"{MAX_BYTES >> 30} GiB"),
    )
    for found, limit, words in limits:
        if found > limit:
            raise MosaicError(
                "limit",
                f"{name} is over the limit of {words} for a source. "
                "Name the framework's own folder, or list its files in a manifest.",
            )


def refused(location: str, cause: str) -> MosaicError:
    return MosaicError("source", f"{location} {cause}. Replace it with a regular file.")
