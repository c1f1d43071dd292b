"""A framework as its author has it: the files in a folder as they are now, and its past."""

import os
from functools import cache

from mosaic_install.errors import MosaicError
from mosaic_install.home.folders import up_to_repository
from mosaic_install.release.manifest import MANIFEST
from mosaic_install.release.release import Release, load
from mosaic_install.release.tree import FolderTree, refuse_unusable
from mosaic_install.release.versions import version_key
from mosaic_install.sources.git.local import release_tags
from mosaic_install.sources.past import oldest_first, recorded, tagged
from mosaic_install.sources.source import Source
from mosaic_install.system import shell
from mosaic_install.system.folders import absolute


def existing_folder(typed: str) -> str:
    folder = absolute(typed)
    if not os.path.isdir(folder):
        raise MosaicError("source", f"{folder} is not a folder. Name the framework's folder.")
    return folder


def open_framework(typed: str) -> Source:
    folder = existing_folder(typed)
    if not os.path.isfile(os.path.join(folder, MANIFEST)):
        raise MosaicError(
            "manifest",
            f"{folder} has no {MANIFEST}. Name the framework's folder, "
            f"or write one with `{shell.join(['mosaic', 'framework', 'new', folder])}`.",
        )
    release = load(FolderTree(folder))
    refuse_unusable(file.blob for file in release.files.values())
    past = cache(lambda: oldest_first(recorded(release)))
    return Source(release, past, {"kind": "folder"}, {"path": folder})


def source_path(release: Release, path: str) -> str:
    """Where in the source the file is that a release installs at `path`."""
    rule = release.files[path].rule
    return rule.source + path[len(rule.path) :]


def tagged_releases(release: Release) -> list[Release]:
    """This framework's releases so far, among the tags of the repository that its folder is in."""
    folder = os.path.realpath(release.tree.name)
    trail = up_to_repository(folder)
    top = trail[-1] if trail else None
    subdir = os.path.relpath(folder, top or folder).replace(os.sep, "/")
    if not (top and release_tags(top, subdir)):
        return []
    from mosaic_install.sources.git.source import own_releases

    return [
        past
        for past in tagged(own_releases(top, subdir), subdir)
        if past.manifest.name in (None, release.manifest.name)
        and (not release.version or version_key(past.version) <= version_key(release.version))
    ]


def with_tags(source: Source) -> Source:
    """The same, with a past release for each tagged version that `history` lacks."""
    versions = {version_key(past.version) for past in source.past()}
    tags = {version_key(past.version): past for past in tagged_releases(source.release)}
    past = oldest_first([*source.past(), *(tags[key] for key in tags.keys() - versions)])
    return source._replace(past=lambda: past)


def differing_files(old: Release, new: Release, layer: str | None = None) -> list[str]:
    """The installed paths at which two releases differ, in one layer or in all."""
    before, after = (
        {
            (path, file.blob, file.executable)
            for path, file in release.files.items()
            if layer in (None, file.rule.layer)
        }
        for release in (old, new)
    )
    return sorted({path for path, _, _ in before ^ after})
