"""Carrying the user's edit of a file over to another version of it."""

from collections.abc import Iterable

from mosaic_install.home.files import File
from mosaic_install.merge.three_way import merge


def carry(base: File, mine: File, other: File, path: str) -> File | None:
    """`other`, with what the user did to turn `base` into `mine`. None where the two conflict."""
    data = merge(base.data, mine.data, other.data, path).data
    if data is None:
        return None
    mode = other.mode if mine.mode == base.mode else mine.mode
    if mine.data != base.data:  # what they wrote gains no readers
        mode &= mine.mode | ~0o044
    return File(data, mode, other.link if mine.link == base.link else mine.link)


def has_own_lines(data: bytes, others: Iterable[bytes]) -> bool:
    """Whether a text has a line that none of the others has."""
    known = {line.strip() for other in others for line in other.splitlines()}
    return any(line.strip() not in known for line in data.splitlines() if line.strip())
