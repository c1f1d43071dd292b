"""A repository on this machine, looked at where it lies."""

import os
import re

from mosaic_install.home.files import read_file
from mosaic_install.sources.git.refs import TAGS, Ref, releases


def release_tags(folder: str) -> list[Ref]:
    """The releases of a bare or a working repository, by name alone."""
    inner = os.path.join(folder, ".git")
    return releases(dict.fromkeys(_tag_names(inner if os.path.exists(inner) else folder), ""))


def top_folder(folder: str) -> str | None:
    """The working repository that a folder is in."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def _tag_names(repository: str) -> list[str]:
    """The usual layout is read without git, so that an untagged folder installs without it."""
    loose, packed = os.path.join(repository, TAGS), os.path.join(repository, "packed-refs")
    if not os.path.isdir(loose):  # a linked worktree, a submodule, or refs in a reftable
        from mosaic_install.sources.git.process import run

        return run(repository, "for-each-ref", "--format=%(refname)", TAGS).output.split()
    names = [TAGS + name for name in os.listdir(loose) if os.path.isfile(loose + name)]
    if os.path.exists(packed):
        names += re.findall(rf"(?m) ({TAGS}\S+)$", os.fsdecode(read_file(packed)[0]))
    return names
