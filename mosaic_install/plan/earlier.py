"""Knowing the text of earlier releases when it comes back."""

from collections.abc import Callable, Iterable, Sequence

from mosaic_install.home.files import Blob, digest
from mosaic_install.home.record import MARK_LENGTH, Entry
from mosaic_install.text.encoding import canonical, same

Earlier = Callable[[str], Iterable[Blob]]
"""Gives the texts that past releases shipped at a path, oldest first."""


def up_to_base(entry: Entry, olds: Sequence[Blob]) -> list[Blob]:
    """The earlier texts that are known to be no newer than the file's base."""
    if entry.base in olds:
        return list(olds[: olds.index(entry.base) + 1])
    return list(olds) if entry.base in (None, entry.shipped) else []


def is_stale(data: bytes, entry: Entry, olds: Iterable[Blob]) -> bool:
    """Whether a file is just an earlier release's text, put back by an editor or by git.

    A release that came after the file's base never reached this home, so it explains nothing.
    """
    if any(digest(form)[:MARK_LENGTH] in entry.past for form in (data, canonical(data))):
        return True
    return any(same(old.read(), data) for old in up_to_base(entry, list(olds)))
