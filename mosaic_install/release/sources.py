"""Where a release comes from: the options given, else what the home remembers, else the bundle."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_inside, read_file
from mosaic_install.home.state import LOCAL
from mosaic_install.home.view import Home
from mosaic_install.release.manifest import Manifest, installed_manifest, parse
from mosaic_install.release.release import Release, load, version_key
from mosaic_install.release.tables import load_toml
from mosaic_install.release.tree import FolderTree, Tree

LOCAL_SOURCE = f"{LOCAL}/source.json"


class SourceOptions(NamedTuple):
    source: str | None = None
    ref: str | None = None
    subdir: str | None = None
    manifest: str | None = None
    history: str | None = None
    offline: bool = False
    """Use what is already known of a remote source, and do not call it."""


class Source(NamedTuple):
    release: Release
    past: Callable[[], list[Release]]
    """The earlier releases, oldest first. Most runs never ask."""
    portable: Mapping[str, Any]
    """What the record remembers of it."""
    local: dict[str, Any]
    """What only this machine remembers of it: paths."""


def open_source(home: Home, options: SourceOptions) -> Source:
    recorded = home.state.source if home.state else {}
    remembered = home.json(LOCAL_SOURCE)
    portable: dict[str, Any] = {}
    local: dict[str, Any] = {}
    given = _given_manifest(home, options.manifest, remembered, local)
    if given:
        portable["manifest"] = "given"
    if options.source is None and recorded.get("kind", "bundled") == "bundled":
        portable["kind"], folder = "bundled", bundled()
    else:
        folder = _folder(home, options.source or remembered.get("path"))
        portable["kind"], local["path"] = "folder", folder
    tree: Tree = FolderTree(folder)
    if subdir := _subdir(options, recorded):
        portable["subdir"] = subdir
        tree = tree.subtree(subdir)
        _folder(home, tree.name)
    release = load(tree, given=given)
    return Source(release, cache(lambda: _past(release, options.history, given)), portable, local)


def bundled() -> str:
    """The bundled framework's folder: inside the package in a wheel, beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    packed = os.path.join(package, "bundled", "framework")
    return packed if os.path.isdir(packed) else os.path.join(os.path.dirname(package), "framework")


def _folder(home: Home, typed: str | None) -> str:
    if typed is None:
        raise MosaicError(
            "source",
            f"{home.root} was installed from a folder on another machine. "
            "Name that framework's folder here with --source.",
        )
    folder = os.path.abspath(os.path.expanduser(typed))
    if not os.path.isdir(folder):
        cause = "is not a folder" if os.path.lexists(folder) else "does not exist"
        raise MosaicError("source", f"The source {folder} {cause}. Name another with --source.")
    if os.path.realpath(folder) == os.path.realpath(home.root):
        raise MosaicError(
            "source", f"{folder} is the home itself. Name another --source or --home."
        )
    return folder


def _subdir(options: SourceOptions, recorded: Mapping[str, Any]) -> str | None:
    typed = recorded.get("subdir") if options.subdir is None else options.subdir
    subdir = str(typed or "").removeprefix("./").rstrip("/")
    if subdir in ("", "."):
        return None
    if not is_inside(subdir):
        raise MosaicError(
            "source", f"--subdir {subdir} leads out of the source. Give a path in it."
        )
    return subdir


def _given_manifest(
    home: Home, typed: str | None, remembered: Mapping[str, Any], local: dict[str, Any]
) -> Manifest | None:
    """The user's own manifest. The record's copy serves where its file is not at hand."""
    if typed is None:
        if not home.state or "manifest" not in home.state.source:
            return None
        typed = remembered.get("manifest", "")
        if not os.path.isfile(typed):
            return installed_manifest(home)
    local["manifest"] = name = os.path.abspath(typed)
    return parse(load_toml(read_file(name)[0], name, "manifest"), name)


def _past(release: Release, history: str | None, given: Manifest | None) -> list[Release]:
    shelves: list[Tree] = [FolderTree(os.path.abspath(history))] if history else []
    if release.manifest.history:
        shelves.append(release.tree.subtree(release.manifest.history.rstrip("/")))
    found = [
        load(shelf.subtree(name), name, given) for shelf in shelves for name in shelf.folders("")
    ]
    return sorted(found, key=lambda past: version_key(past.version))
