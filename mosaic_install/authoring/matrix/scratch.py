"""The scratch user whose home the matrix works on, and reading such a home whole."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from mosaic_install.authoring.saving import write_files
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File, read_file
from mosaic_install.home.locate import CUSTOMARY
from mosaic_install.home.paths import LOCAL, SNAPSHOT_PREFIX
from mosaic_install.release.access import heeds_owners
from mosaic_install.system.modes import HAS_MODES

Files = Mapping[str, File]
"""A home by path. A link holds no data, and a folder's path ends in a slash."""


@contextmanager
def scratch_home() -> Iterator[str]:
    """Become a new user, with none of the real one's files, settings or programs."""
    environment, mask = dict(os.environ), os.umask(0o022)
    heeded = heeds_owners.set(False)
    try:
        with tempfile.TemporaryDirectory(prefix="mosaic-matrix-") as folder:
            user = os.path.realpath(folder)
            os.environ.clear()
            os.environ.update(HOME=user, USERPROFILE=user, PATH=user)
            yield os.path.normpath(os.path.expanduser(CUSTOMARY))
    finally:
        os.environ.clear()
        os.environ.update(environment)
        os.umask(mask)
        heeds_owners.reset(heeded)


def lay(root: str, files: Files) -> None:
    """Make the home hold these files and no others."""
    if os.path.exists(root):
        for folder, _, names in () if HAS_MODES else os.walk(root):
            for name in names:  # Windows deletes no read-only file
                os.chmod(os.path.join(folder, name), stat.S_IWRITE)
        shutil.rmtree(root)
    os.makedirs(os.path.dirname(root), exist_ok=True)
    links = {path: file.link for path, file in files.items() if file.link}
    for path in links:
        if inner := next((other for other in files if other.startswith(f"{path}/")), None):
            raise MosaicError("fixture", f"{inner} lies under the link {path}. Remove one.")
    write_files(root, files)
    for path, link in links.items():
        if not os.path.realpath(os.path.join(root, path)).startswith(root + os.sep):
            raise MosaicError(
                "fixture",
                f"{path} is a link to {link}, which leads out of the fixture's home. "
                "Make it a relative link that stays inside.",
            )


def look(root: str, folders: bool = False) -> dict[str, File]:
    """All of a home but what is one machine's: snapshots, history and links to harnesses."""
    found = {}
    for path, entry in _walk(root, (LOCAL, SNAPSHOT_PREFIX)):
        if entry.is_symlink():
            found[path] = File(b"", 0, os.readlink(entry.path))
        elif entry.is_file():
            found[path] = File(*read_file(entry.path))
        elif folders:
            found[f"{path}/"] = File(b"", stat.S_IMODE(entry.stat().st_mode))
    return found


def times(folder: str) -> dict[str, tuple[int, int]]:
    """When each path under a folder last changed in any way."""
    infos = {path: entry.stat(follow_symlinks=False) for path, entry in _walk(folder, ())}
    return {path: (info.st_mtime_ns, info.st_ctime_ns) for path, info in infos.items()}


def differing(one: Mapping[str, object], other: Mapping[str, object]) -> list[str]:
    return sorted(path for path in {*one, *other} if one.get(path) != other.get(path))


def _walk(top: str, skipped: tuple[str, ...]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    pending = [""] if os.path.isdir(top) else []
    while pending:
        prefix = pending.pop()
        with os.scandir(os.path.join(top, prefix)) as listing:
            entries = [e for e in listing if not (prefix + e.name).lower().startswith(skipped)]
        for entry in entries:
            yield prefix + entry.name, entry
            if entry.is_dir(follow_symlinks=False):
                pending.append(f"{prefix}{entry.name}/")
