"""Whether a repository's working folder has releases."""

import os
from contextlib import suppress

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import read_file
from mosaic_install.release.git_process import run


def has_release_tags(folder: str) -> bool:
    repository = os.path.join(folder, ".git")
    try:
        listed = run(repository, "for-each-ref", "--format=%(refname)", "refs/tags").output
    except MosaicError:
        # With no git, the working files must not quietly stand in for a tagged release.
        if _shows_tags(repository):
            raise
        return False
    if not listed:
        return False
    from mosaic_install.release.git_refs import releases

    return bool(releases(dict.fromkeys(listed.split(), "")))


def _shows_tags(repository: str) -> bool:
    with suppress(OSError):
        if os.listdir(os.path.join(repository, "refs", "tags")):
            return True
        return b" refs/tags/" in read_file(os.path.join(repository, "packed-refs"))[0]
    return False
