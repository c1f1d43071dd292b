"""A clone's objects, read on demand through one git process."""

import os
import re
import stat
from collections.abc import Callable
from functools import cache
from hashlib import sha1
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import MAX_FILE_BYTES, Blob, check_size
from mosaic_install.release.tree import SourceFile, check_limits
from mosaic_install.sources.git.cache import Fill, damaged
from mosaic_install.sources.git.partial import absent
from mosaic_install.sources.git.process import object_reader, run
from mosaic_install.system.names import decoded

_ENTRY = re.compile(rb"[0-7]+ [^\0]+\0.{20}", re.DOTALL)
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:\w{64}\nsize \d+\n")


class Object(NamedTuple):
    id: str
    kind: str
    data: bytes


class TreeEntry(NamedTuple):
    """One name in a folder."""

    mode: int
    id: str


class Contents(NamedTuple):
    """What is in one folder, by path."""

    id: str
    files: dict[str, SourceFile]
    others: dict[str, TreeEntry]
    """Its folders, links and submodules."""


class Objects:
    """Each object is read once, however many releases hold it."""

    def __init__(self, folder: str, fill: Fill | None = None) -> None:
        self._fill = fill
        self.folder = folder
        self._git = object_reader(folder)
        self._listings: dict[str, dict[str, TreeEntry]] = {}
        self._contents: dict[tuple[str, Callable[[str], bool]], Contents] = {}
        self._files: dict[TreeEntry, SourceFile] = {}
        self._texts: dict[str, bytes] = {}
        self._bytes = 0
        # From one release to the next, most of a changed folder's entries stay the same.
        self._parsed = cache(_entry)

    def commit(self, revision: str) -> str | None:
        """The commit that an object id, whole or abbreviated, leads to."""
        wanted = f"{revision}^{{commit}}"
        try:
            return self.read(wanted, revision).id
        except MosaicError:
            # The reader fails alike for what is absent and what is damaged. This tells them apart.
            if run(self.folder, "rev-parse", "--verify", "--quiet", wanted).status == 1:
                return None
            raise

    def listing(self, tree: str, name: str) -> dict[str, TreeEntry]:
        if tree not in self._listings:
            self._listings[tree] = dict(
                map(self._parsed, _ENTRY.findall(self.read(tree, name).data))
            )
        return self._listings[tree]

    def contents(self, tree: str, prefix: str, skip: Callable[[str], bool], name: str) -> Contents:
        """Most folders are as they were in the release before, so the last answer is kept."""
        found = self._contents.get((prefix, skip))
        if not (found and found.id == tree):
            listing = self.listing(tree, name)
            found = self._contents[prefix, skip] = Contents(tree, {}, {})
            for each, entry in listing.items():
                path = prefix + each
                if not stat.S_ISREG(entry.mode):
                    found.others[path] = entry
                elif not skip(path):
                    found.files[path] = self.file(entry, name, path)
        return found

    def file(self, entry: TreeEntry, tree: str, path: str) -> SourceFile:
        """Releases share these, and a message names the first place where each was met."""
        if entry not in self._files:
            blob = Blob(entry.id, lambda digest: self._text(digest, f"{tree}/{path}"))
            self._files[entry] = SourceFile(blob, bool(entry.mode & stat.S_IXUSR))
        return self._files[entry]

    def read(self, revision: str, name: str) -> Object:
        """An object that must be there. `name` is what to call it in a message."""
        try:
            raw_id, raw_kind, size, stream = self._git.stream_object_data(revision)
        except (ValueError, BrokenPipeError) as error:
            raise damaged(self.folder, f"{name} is missing or unreadable") from error
        if size > MAX_FILE_BYTES:
            while stream.read(2**20):  # the next object comes down the same pipe
                pass
            check_size(name, size)
        # GitPython gives these two as bytes, whatever its annotations say.
        found = Object(os.fsdecode(raw_id), os.fsdecode(raw_kind), stream.read())
        # Git does not check what it reads, and a signature vouches only for ids.
        if sha1(f"{found.kind} {size}\0".encode() + found.data).hexdigest() != found.id:
            raise damaged(self.folder, f"{name} has been altered")
        return found

    def _text(self, digest: str, name: str) -> bytes:
        if digest not in self._texts:
            data = self._blob(digest, name)
            if _LFS_POINTER.fullmatch(data):
                raise MosaicError(
                    "source",
                    f"{name} is kept in Git LFS, which mosaic cannot read. "
                    "Export the release to a folder, and give that as --source.",
                )
            self._bytes += len(data)
            check_limits(name, size=self._bytes)
            self._texts[digest] = data
        return self._texts[digest]

    def _blob(self, digest: str, name: str) -> bytes:
        """A partial clone may lack it, and then the other files listed so far are fetched too."""
        try:
            return self.read(digest, name).data
        except MosaicError:
            if self._fill is None:
                raise
        if lacking := absent(self.folder, {entry.id for entry in self._files}):
            self._fill(lacking)
        return self.read(digest, name).data


def _entry(raw: bytes) -> tuple[str, TreeEntry]:
    mode, _, name = raw[:-21].partition(b" ")
    return decoded(name), TreeEntry(int(mode, 8), raw[-20:].hex())
