"""A repository on this machine, looked at where it lies."""

import os
import re

from mosaic_install.home.files import read_file
from mosaic_install.sources.git.refs import TAGS, Ref, numbered_tags
from mosaic_install.sources.git.series import of_framework
from mosaic_install.system.names import decoded


def release_tags(folder: str, subdir: str = "") -> list[Ref]:
    """The tags that may be a framework's releases."""
    return of_framework(tags_in(folder), folder, subdir)


def tags_in(folder: str) -> list[Ref]:
    """The numbered tags of a bare or a working repository, by name alone."""
    inner = os.path.join(folder, ".git")
    return numbered_tags(dict.fromkeys(_tag_names(inner if os.path.exists(inner) else folder), ""))


def _tag_names(repository: str) -> list[str]:
    """The usual layout is read without git, so that an untagged folder installs without it."""
    loose, packed = os.path.join(repository, TAGS), os.path.join(repository, "packed-refs")
    if not os.path.isdir(loose):  # a linked worktree, a submodule, or refs in a reftable
        from mosaic_install.sources.git.process import run

        return run(repository, "for-each-ref", "--format=%(refname)", TAGS).output.split()
    paths = (os.path.join(place, name) for place, _, files in os.walk(loose) for name in files)
    names = [TAGS + os.path.relpath(path, loose).replace(os.sep, "/") for path in paths]
    if os.path.exists(packed):
        names += re.findall(rf"(?m) ({TAGS}\S+)$", decoded(read_file(packed)[0]))
    return names
