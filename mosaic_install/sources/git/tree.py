"""A commit's files, with no checkout. Listing them reads folders and links, and no file."""

import posixpath
import stat
from collections.abc import Callable
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.release.tree import SourceFile, Unusable, check_limits, refused
from mosaic_install.sources.git.objects import Objects, TreeEntry
from mosaic_install.system.names import decoded

_SUBMODULE = 0o160000
_MAX_LINKS = 40


class _Place(NamedTuple):
    """Where a path leads once links are followed. Its entry is None when nothing is there."""

    parts: tuple[str, ...]
    entry: TreeEntry | None


class GitTree:
    """A folder of a commit. As in a plain folder, links are followed while they stay inside."""

    def __init__(
        self,
        objects: Objects,
        root: str,
        label: str,
        top: tuple[str, ...] = (),
        is_past: bool = False,
    ) -> None:
        """A past commit cannot be mended, so its submodules and bad links are left out."""
        self.name = "/".join((label, *top))
        self._is_past = is_past
        self._objects = objects
        self._root = root
        self._label = label
        self._top = top
        self._listed = 0

    def file(self, path: str) -> SourceFile | None:
        entry = self._inside(path).entry
        if entry and stat.S_ISREG(entry.mode):
            return self._objects.file(entry, self.name, path)
        return None

    def files(self, folder: str, skip: Callable[[str], bool]) -> dict[str, SourceFile] | None:
        top = self._inside(folder).entry
        if not (top and stat.S_ISDIR(top.mode)):
            return None
        found: dict[str, SourceFile] = {}
        name = f"{self.name}/{folder}".rstrip("/")
        above = posixpath.join(folder, "")
        pending = [("", top)]
        while pending:
            prefix, parent = pending.pop()
            self._listed += len(self._objects.listing(parent.id, name))
            check_limits(self.name, self._listed, prefix.count("/"))
            _, files, others = self._objects.contents(parent.id, prefix, skip, name)
            found |= files
            for path, entry in others.items():
                mode = self._target(above + path, entry).mode
                is_folder = stat.S_ISDIR(mode) or mode == _SUBMODULE
                if skip(f"{path}/" if is_folder else path):
                    continue
                try:
                    target = entry if stat.S_ISDIR(entry.mode) else self._followed(above + path)
                except MosaicError as error:
                    if error.kind != "source":
                        raise
                    if not self._is_past:
                        found[path] = SourceFile(Unusable(error), False)
                    continue
                if is_folder:
                    pending.append((path + "/", target))
                else:
                    found[path] = self._objects.file(target, self.name, above + path)
        return found

    def folders(self, folder: str) -> list[str]:
        entry = self._inside(folder).entry
        if not (entry and stat.S_ISDIR(entry.mode)):
            location = f"{self.name}/{folder}".rstrip("/")
            raise MosaicError("source", f"{location} is not a folder. Correct the path.")
        return sorted(
            name
            for name, each in self._objects.listing(entry.id, self.name).items()
            if name[0] != "." and stat.S_ISDIR(self._target(f"{folder}/{name}", each).mode)
        )

    def subtree(self, folder: str) -> "GitTree":
        place = self._resolve(folder) if folder.startswith("../") else self._inside(folder)
        if place is None:
            raise MosaicError(
                "source", f"{self.name}/{folder} lies outside the repository. Correct the path."
            )
        return GitTree(self._objects, self._root, self._label, place.parts, self._is_past)

    def _target(self, path: str, entry: TreeEntry) -> TreeEntry:
        """What a link leads to, if anything. It is not yet refused, since it may be left out."""
        place = self._resolve(path) if stat.S_ISLNK(entry.mode) else None
        return (place and place.entry) or entry

    def _followed(self, path: str) -> TreeEntry:
        entry = self._inside(path).entry
        if entry is None:
            raise refused(f"{self.name}/{path}", "is a broken link")
        return entry

    def _inside(self, path: str) -> _Place:
        place = self._resolve(path)
        location = f"{self.name}/{path}".rstrip("/")
        if place is None or place.parts[: len(self._top)] != self._top:
            raise refused(location, "is a link that leads out of the source")
        if place.entry and place.entry.mode == _SUBMODULE:
            raise MosaicError(
                "source",
                f"{location} is in a submodule, which mosaic does not fetch. Exclude it in the "
                "manifest, or export the release to a folder and give that as --source.",
            )
        return place

    def _resolve(self, path: str) -> _Place | None:
        """Walk a path as a file system would. None is a place outside the repository."""
        trail = [_Place((), TreeEntry(stat.S_IFDIR, self._root))]
        ahead = [*self._top, *path.split("/")][::-1]
        links = 0
        while ahead:
            name, here = ahead.pop(), trail[-1]
            if here.entry and here.entry.mode == _SUBMODULE:
                break
            if name == "..":
                trail.pop()
                if not trail:
                    return None
            elif name not in ("", "."):
                entry = self._child(here, name)
                if entry and stat.S_ISLNK(entry.mode):
                    target = decoded(self._objects.file(entry, self.name, path).blob.read())
                    if target.startswith("/"):
                        return None
                    links += 1
                    if links > _MAX_LINKS or len(target) > 4096:
                        return _Place((*here.parts, name), None)
                    ahead += reversed(target.split("/"))
                else:
                    trail.append(_Place((*here.parts, name), entry))
                    check_limits(self.name, depth=len(trail) - len(self._top) - 2)
        return trail[-1]

    def _child(self, place: _Place, name: str) -> TreeEntry | None:
        if place.entry and stat.S_ISDIR(place.entry.mode):
            return self._objects.listing(place.entry.id, self.name).get(name)
        return None
