"""A framework as its author has it: the files in a folder, whatever git has tagged."""

import os
from functools import cache

from mosaic_install.errors import MosaicError
from mosaic_install.release.manifest import MANIFEST
from mosaic_install.release.release import Release, load, version_key
from mosaic_install.release.sources import Source
from mosaic_install.release.tree import FolderTree


def existing_folder(typed: str) -> str:
    folder = os.path.abspath(os.path.expanduser(typed))
    if not os.path.isdir(folder):
        raise MosaicError("source", f"{folder} is not a folder. Name the framework's folder.")
    return folder


def open_framework(typed: str) -> Source:
    folder = existing_folder(typed)
    if not os.path.isfile(os.path.join(folder, MANIFEST)):
        raise MosaicError(
            "manifest",
            f"{folder} has no {MANIFEST}. Name the framework's folder, "
            "or write one with `mosaic framework new`.",
        )
    release = load(FolderTree(folder))
    return Source(release, cache(lambda: _past(release)), {"kind": "folder"}, {"path": folder})


def source_path(release: Release, path: str) -> str:
    """Where in the source the file is that a release installs at `path`."""
    rule = release.files[path].rule
    return rule.source + path[len(rule.path) :]


def _past(release: Release) -> list[Release]:
    if not release.manifest.history:
        return []
    shelf = release.tree.subtree(release.manifest.history.rstrip("/"))
    found = (load(shelf.subtree(name), name) for name in shelf.folders(""))
    return sorted(found, key=lambda past: version_key(past.version))
