"""Whether a repository's working folder has releases."""

import os

from mosaic_install.home.files import read_file


def has_release_tags(folder: str) -> bool:
    repository = os.path.join(folder, ".git")
    if _plainly_untagged(repository):
        return False
    from mosaic_install.release.git_process import run
    from mosaic_install.release.git_refs import releases

    listed = run(repository, "for-each-ref", "--format=%(refname)", "refs/tags").output
    return bool(releases(dict.fromkeys(listed.split(), "")))


def _plainly_untagged(repository: str) -> bool:
    """Most working folders can be told without git, and so are installed without it."""
    loose, packed = os.path.join(repository, "refs/tags"), os.path.join(repository, "packed-refs")
    if not os.path.isdir(loose) or os.listdir(loose):
        return False
    return not os.path.exists(packed) or b" refs/tags/" not in read_file(packed)[0]
