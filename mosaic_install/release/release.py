"""A release: one version of a framework, as the files that it installs."""

import posixpath
import sys
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, is_dropping, is_inside
from mosaic_install.home.record import Entry
from mosaic_install.release.manifest import MANIFEST, Manifest, Rule, is_reserved, is_under, parse
from mosaic_install.release.tables import load_toml
from mosaic_install.release.tree import SourceFile, Tree, Unusable, is_cache
from mosaic_install.remembering import remembered
from mosaic_install.system.names import fault_here


class Shipped(NamedTuple):
    blob: Blob
    executable: bool
    rule: Rule
    closed: bool = False

    def overrides(self, path: str) -> str | None:
        """The file that edits are lifted into, when this file is installed at `path`."""
        return self.rule.overrides and self.rule.overrides + path[len(self.rule.path) :]


class Release(NamedTuple):
    version: str | None
    manifest: Manifest
    files: Mapping[str, Shipped]
    """By installed path. Templates are not yet filled in."""
    tree: Tree
    commit: str | None = None
    """What to call it, if it is a commit that stands in for a past release."""


def load(
    tree: Tree,
    version: str | None = None,
    given: Manifest | None = None,
    previous: Release | None = None,
    only: frozenset[str] | None = None,
) -> Release:
    """Read a release. `version` is its tag's or folder's, and `given` is the user's manifest.

    Neither may agree with the tree: a past release need not hold all that `given` names.
    Files that are as in `previous` are shared with it, which keeps a long history cheap.
    With `only`, the other paths in the rules' folders are not looked at.
    """
    manifest = given or _own_manifest(tree)
    known = previous.files if previous and previous.manifest.rules == manifest.rules else {}
    files: dict[str, Shipped] = {}
    changed = []
    claimed = sorted([*manifest.rules_by_path, *(layer.stamp for layer in manifest.layers)])
    for rule in manifest.rules:
        if rule.owner == "private":
            continue
        found = _matching(tree, manifest, rule, claimed, only)
        if found is None and not given and not (rule.owner == "user" and rule.is_folder):
            raise MosaicError(
                "manifest",
                f"{tree.name}: the manifest names {rule.source}, which is not a "
                f"{'folder' if rule.is_folder else 'file (a folder ends in /)'} there. Correct it.",
            )
        for name, (blob, executable, closed) in (found or {}).items():
            path = sys.intern(rule.path + name)
            if cause := fault_here(path):
                blob = Unusable(MosaicError("source", f"{tree.name} ships {path}, which {cause}."))
            file = known.get(path)
            if not (
                file
                and file.blob is blob
                and file.executable == executable
                and file.closed == closed
            ):
                file = Shipped(blob, executable, rule, closed)
                changed.append(path)
            files[path] = file
    _check_paths(tree, manifest, files, changed)
    stated = (version or manifest.version) if given else (manifest.version or version)
    return Release(stated, manifest, files, tree)


def with_recorded_modes(release: Release, entries: Mapping[str, Entry]) -> Release:
    """For files whose modes this system cannot read, so that a record which is shared with other
    machines does not go back and forth."""
    files = {
        path: file._replace(executable=entry.executable, closed=entry.closed)
        if (entry := entries.get(path))
        else file
        for path, file in release.files.items()
    }
    return release._replace(files=files)


def _own_manifest(tree: Tree) -> Manifest:
    name = f"{tree.name}/{MANIFEST}"
    file = tree.file(MANIFEST)
    return parse(load_toml(file.blob.read(), name, "manifest") if file else {}, name)


def _matching(
    tree: Tree, manifest: Manifest, rule: Rule, claimed: Sequence[str], only: frozenset[str] | None
) -> dict[str, SourceFile] | None:
    if rule.is_folder:
        return tree.files(rule.source.removesuffix("/"), _skipper(manifest, rule, claimed, only))
    file = tree.file(rule.source)
    return {"": file} if file else None


def _skipper(
    manifest: Manifest, rule: Rule, claimed: Sequence[str], only: frozenset[str] | None
) -> Callable[[str], bool]:
    """What a folder's rule leaves out: droppings, the source's own parts, other rules' paths.

    `claimed` has the paths of all the rules and stamps, sorted.
    """
    start = bisect_right(claimed, rule.path)
    end = bisect_right(claimed, rule.path, key=lambda path: path[: len(rule.path)])
    own = [MANIFEST, *(f"{f.rstrip('/')}/" for f in (manifest.migrations, manifest.history) if f)]
    left_out = {path[len(rule.path) :] for path in claimed[start:end]}
    left_out |= {path[len(rule.source) :] for path in own if path.startswith(rule.source)}
    return _skip(rule.path, frozenset(left_out), rule.exclude, only)


# Releases that leave out the same get the same function, which git's listings go by.
@remembered(None)
def _skip(
    folder: str, left_out: frozenset[str], exclude: tuple[str, ...], only: frozenset[str] | None
) -> Callable[[str], bool]:
    folders = {path[: n + 1] for path in only or () for n, each in enumerate(path) if each == "/"}

    @cache
    def skip(name: str) -> bool:
        if only and folder + name not in only and folder + name not in folders:
            return True
        if name in left_out or is_reserved(folder + name) or is_dropping(name.rpartition("/")[2]):
            return True
        return is_cache(name) or (bool(exclude) and any(fnmatchcase(name, p) for p in exclude))

    return skip


def _check_paths(
    tree: Tree, manifest: Manifest, files: Mapping[str, Shipped], paths: list[str]
) -> None:
    def refuse(path: str, cause: str) -> MosaicError:
        return MosaicError("source", f"{tree.name} ships {path}, which {cause}. Rename it there.")

    private = manifest.private
    for path in paths:
        shipped = files[path]
        if not is_inside(path):
            raise refuse(path, "is not a plain relative path on every system")
        if private and is_under(path, private):
            raise refuse(path, "is inside a private path")
        target = files.get(shipped.overrides(path) or "") if shipped.rule.overrides else None
        if target and target.rule.owner != "user":
            raise refuse(path, "has an overrides file that is not the user's")
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder:
            if folder in files:
                raise refuse(folder, "is both a file and a folder")
            folder = posixpath.dirname(folder)
