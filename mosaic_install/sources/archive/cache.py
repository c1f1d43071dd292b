"""Unpacked archives, which every home on this machine shares."""

import os
from collections.abc import Callable

from mosaic_install.release.tree import FolderTree
from mosaic_install.sources import store
from mosaic_install.sources.archive.unpacking import unpack


def unpacked(
    folder: str, name: str, fetch: Callable[[str], str], unwrap: bool = True
) -> FolderTree:
    """The files of the archive that is kept in a folder of the cache.

    If it is not there yet, `fetch` is given a scratch folder, and returns the archive's path.
    """

    def fill(fresh: str) -> None:
        files = os.path.join(fresh, "files")
        os.mkdir(files)
        with store.scratch_folder() as scratch:
            wrapper = unpack(fetch(scratch), files, name)
        store.note(os.path.join(fresh, "wrapper.json"), wrapper if unwrap else "")

    store.kept(folder, fill)
    wrapper = store.recall(os.path.join(folder, "wrapper.json")) or ""
    return FolderTree(os.path.join(folder, "files", wrapper), name=name)
