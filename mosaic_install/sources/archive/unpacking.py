"""Unpacking an archive within the limits for a source, with nothing outside its folder."""

import errno
import os
import posixpath
import sys

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import check_size, is_inside, read_file
from mosaic_install.release.tree import check_limits, is_closed
from mosaic_install.sources.archive.members import DAMAGE, Member, members
from mosaic_install.sources.store import write_file
from mosaic_install.system import names

_CLASHES = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR)


def unpack(location: str, folder: str, name: str) -> str:
    """Fill an empty folder. `name` is what to call the archive in a message.

    Returns the one folder that wraps all that the archive holds, or "" if there is none.
    """
    unpacked = _Unpacked(folder, name)
    try:
        for member in members(location):
            unpacked.add(member)
        unpacked.make_links()
    except (*DAMAGE, OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno in _CLASHES:
            raise _refused(name, "holds two things under one name") from error
        if isinstance(error, OSError) and error.errno:  # the disk's fault, and not the archive's
            raise
        cause = str(error).partition("\n")[0].rstrip(":")
        raise MosaicError(
            "source", f"{name} is not a whole tar or zip archive ({cause}). Get it again."
        ) from error
    return unpacked.wrapper()


class _Unpacked:
    def __init__(self, folder: str, name: str) -> None:
        self._folder, self._name = folder, name
        self._count = self._bytes = 0
        self._tops: set[str] = set()
        self._files: set[str] = set()
        self._links: dict[str, str] = {}

    def add(self, member: Member) -> None:
        self._count += 1
        self._charge(member.name, member.size)
        path = self._path(member.name)
        if not path:
            return
        self._tops.add(member.name.partition("/")[0])
        place = self._place(path)
        if member.kind == "device":
            raise _refused(self._name, f"holds {path}, which is a pipe or a device")
        if member.kind == "folder":
            os.makedirs(place, exist_ok=True)
        elif member.kind == "symlink":
            self._links[path] = names.decoded(member.read())
        else:
            data = self._linked(member) if member.kind == "hard link" else member.read()
            # Where names fold case, one file would silently replace another.
            if path not in self._files and os.path.lexists(place):
                raise FileExistsError(errno.EEXIST, path)
            write_file(place, data, bool(member.mode & 0o100), is_closed(member.mode))
            self._files.add(path)

    def make_links(self) -> None:
        """Links come last, and after their folders, so nothing is ever written through one.

        One that leads out of the source is refused if it is to be installed, as in any folder.
        """
        for path in self._links:
            os.makedirs(self._place(posixpath.dirname(path)), exist_ok=True)
        for path, target in self._links.items():
            if sys.platform == "win32":  # where few users may make a link
                self._copy(path, path)
            else:
                os.symlink(target, self._place(path))

    def _copy(self, origin: str, path: str, followed: int = 0) -> None:
        """Put at `path` what the archive holds at `origin`, with every link followed."""
        self._count += 1
        check_limits(self._name, self._count, max(path.count("/"), followed))
        parts = origin.split("/")
        leading = ("/".join(parts[:n]) for n in range(1, len(parts) + 1))
        if link := next((each for each in leading if each in self._links), None):
            target = posixpath.join(posixpath.dirname(link), self._links[link])
            target = posixpath.normpath(target + origin.removeprefix(link))
            if not is_inside(target) or f"{link}/".startswith(f"{target}/"):
                raise _refused(self._name, f"holds {link}, a link that leads out or in a loop")
            self._copy(target, path, followed + 1)
        elif origin in self._files:
            data, _ = read_file(self._place(origin))
            self._charge(path, len(data))
            write_file(self._place(path), data, False, False)
        elif os.path.isdir(self._place(origin)):
            inside = {*map(names.meant, os.listdir(self._place(origin)))}
            inside |= {p.rpartition("/")[2] for p in self._links if posixpath.dirname(p) == origin}
            for name in sorted(inside):
                self._copy(f"{origin}/{name}", f"{path}/{name}", followed)
        else:
            raise _refused(self._name, f"holds {path}, a link to a file that it lacks")

    def _place(self, path: str) -> str:
        return os.path.join(self._folder, names.stored(path))

    def wrapper(self) -> str:
        """A folder such as `.claude` is content, and so is all that is listed from `./`."""
        top = next(iter(self._tops)) if len(self._tops) == 1 else "."
        is_content = top.startswith(".") or top in self._files or top in self._links
        return "" if is_content else top

    def _path(self, name: str) -> str:
        path = "/".join(part for part in name.split("/") if part not in ("", "."))
        if name.startswith("/") or (path and not is_inside(path)):
            raise _refused(self._name, f"holds {name}, which leads out of its folder")
        check_limits(self._name, self._count, path.count("/"))
        return path

    def _linked(self, member: Member) -> bytes:
        target = self._path(names.decoded(member.read()))
        if target not in self._files:
            raise _refused(self._name, f"holds {member.name}, a link to a file that it lacks")
        data, _ = read_file(self._place(target))
        self._charge(member.name, len(data))
        return data

    def _charge(self, path: str, size: int) -> None:
        check_size(f"{path} in {self._name}", size)
        self._bytes += size
        check_limits(self._name, size=self._bytes)


def _refused(name: str, cause: str) -> MosaicError:
    return MosaicError("source", f"{name} {cause}. Ask its author for another.")
