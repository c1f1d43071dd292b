"""Noticing that the real home changed while an installer ran."""

import os
import posixpath
from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from mosaic_install.home.files import is_dropping
from mosaic_install.home.view import Home
from mosaic_install.release.manifest import is_reserved, is_under
from mosaic_install.release.tree import MAX_FILES, is_cache
from mosaic_install.system.folders import cache_folder

Signs = dict[str, tuple[int, ...]]
"""By path, what any write to it alters."""


def signs(home: Home) -> Signs:
    """A home may be a whole project, so the walk goes level by level, and has a limit."""
    found: Signs = {}
    visited = {os.path.realpath(cache_folder())}
    pending = deque([""])
    while pending and len(found) < MAX_FILES:
        prefix = pending.popleft()
        real = os.path.realpath(os.path.join(home.root, prefix))
        if real in visited:
            continue
        visited.add(real)
        with suppress(OSError):  # what mosaic cannot read, an installer cannot write either
            for name in os.listdir(real):
                path = prefix + name
                if _is_unwatched(home, path, name):
                    continue
                location = os.path.join(real, name)
                if os.path.isdir(location):
                    pending.append(f"{path}/")
                    found[path] = ()
                else:
                    info = os.stat(location, follow_symlinks=os.path.exists(location))
                    found[path] = (info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)
    return found


def changed(before: Signs, after: Signs) -> list[str]:
    return sorted({path for path, _ in before.items() ^ after.items()})


def near(home: Home, written: Iterable[str], paths: Iterable[str]) -> list[str]:
    """Those of `paths` that are the framework's files, or lie in a folder with one of them.

    An installer that finds the real home by itself writes there. The top is everybody's folder.
    """
    own = {*written, *(home.install.files if home.install else ())}
    folders = {posixpath.dirname(path) for path in own} - {""}
    return [path for path in paths if path in own or posixpath.dirname(path) in folders]


def _is_unwatched(home: Home, path: str, name: str) -> bool:
    is_litter = is_dropping(name) or is_cache(name) or is_cache(f"{name}/")
    return is_litter or is_reserved(path) or is_under(path, home.private)
