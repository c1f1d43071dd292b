"""How near an edited file is to each text that it may have been made from."""

import re
from itertools import pairwise

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob
from mosaic_install.text.encoding import canonical

_UNEXPLAINED = 3
"""A line that the file has and a text lacks counts for this many the other way round: people
often delete what was shipped, and seldom type it."""
_MOST_COMPARISONS = 100_000


class Nearness:
    def __init__(self, live: bytes) -> None:
        self._ordered = canonical(live).split(b"\n")
        self._own = frozenset(self._ordered) - {b""}
        self._unshipped = set(self._own)
        self._distances: dict[Blob | None, int] = {}

    def distance(self, text: Blob | None) -> int:
        """By whole lines. None is no file."""
        if text not in self._distances:
            lines = set(_lines(text)) - {b""}
            self._unshipped -= lines
            self._distances[text] = _UNEXPLAINED * len(self._own - lines) + len(lines - self._own)
        return self._distances[text]

    def explained_only_by(self, one: Blob | None, other: Blob | None) -> int:
        """How many of the file's lines are in one text and not in the other."""
        return len(self._own.intersection(_lines(one)).difference(_lines(other)))

    def fine_distance(self, text: Blob | None) -> tuple[float, int]:
        """The distance, less credit for reworded lines. Then how far the order of lines differs.

        Ask only once `distance` has seen every text, since that finds the user's own lines.
        """
        ordered = _lines(text)
        gone = [_words(line) for line in set(ordered) - self._own]
        credit = 0.0
        if gone and len(gone) * len(self._unshipped) <= _MOST_COMPARISONS:
            for words in map(_words, sorted(self._unshipped)):
                likeness = max(
                    2 * len(words & each) / (len(words) + len(each) or 1) for each in gone
                )
                credit += _UNEXPLAINED * likeness if likeness >= 0.5 else 0
        reordered = len(set(pairwise(ordered)) ^ set(pairwise(self._ordered)))
        return self.distance(text) - credit, reordered


def _lines(text: Blob | None) -> list[bytes]:
    try:
        return canonical(text.read()).split(b"\n") if text else []
    except MosaicError:  # too large or in Git LFS, which an old commit cannot be asked to mend
        return []


def _words(line: bytes) -> set[bytes]:
    return set(re.findall(rb"[\w\x80-\xff]+|\S", line))
