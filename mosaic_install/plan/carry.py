"""Carrying the user's edit of a file over to another version of it."""

from mosaic_install.home.files import File
from mosaic_install.merge.three_way import merge


def carry(base: File, mine: File, other: File, path: str) -> File | None:
    """`other`, with what the user did to turn `base` into `mine`. None where the two conflict."""
    data = merge(base.data, mine.data, other.data, path).data
    if data is None:
        return None
    mode = other.mode if mine.mode == base.mode else mine.mode
    return File(data, mode, other.link if mine.link == base.link else mine.link)
