"""Finding the release that a home holds, where each release is costly to open.

A release and a home are both read as a set of lines, each with its path. A line mostly lasts from
one release until another, so the home's lines tell which gap between opened releases it lies in.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from mosaic_install.home.files import Blob, File
from mosaic_install.home.view import Home

Texts = Mapping[str, Blob]
"""A release's files, by their paths in the home."""
Lines = set[tuple[str, bytes]]

_VERSION_LIKE = re.compile(rb"(?<![0-9.])\d+(?:\.\w+)*(?:-\w+(?:\.\w+)*)?")
_NONE = -1
"""The low end of the gap before every opened release."""
_STRANGER = 10
"""A line that should not be there counts for more than one that is missing, as users delete."""


class _Gap(NamedTuple):
    """The releases between two that were opened."""

    low: int
    high: int
    against: int
    """How much of the home would be otherwise, if it held one of them."""
    inside: int
    """How many lines set the home apart from the nearer end."""
    share: float
    """How much of the change from one end to the other the home has."""


class Search:
    """`versions` are oldest first, and end with that of `newest`. A release is its place there.

    Only the `usual` ones are tried, unless the home names another.
    """

    def __init__(
        self, home: Home, versions: Sequence[str], usual: Callable[[str], bool], newest: Texts
    ) -> None:
        self._home = home
        self._live: Lines = set()
        self._read: set[str] = set()
        stamped = self._stamped_version(versions, newest)
        self._versions = [v for v in versions[:-1] if usual(v) or v == stamped] + [versions[-1]]
        self._stamped = self._versions.index(stamped) if stamped else None
        self._opened: dict[int, Lines] = {}
        self._failed: set[int] = set()
        self._take(len(self._versions) - 1, newest)

    def run(self, open_release: Callable[[str], Texts | None], most: int) -> str:
        """Open at most so many releases, and return the version that is nearest to the home."""
        for left in range(most, 0, -1):
            release = self._next(left) if self._live else None
            if release is None:
                break
            self._take(release, open_release(self._versions[release]))
        return self._versions[self._nearest()]

    def _next(self, left: int) -> int | None:
        nearest = self._nearest()
        if not self._distance(nearest):
            return None
        if self._stamped is not None and self._is_untried(self._stamped):
            return self._stamped
        # Adoption is sure of a release once it knows the neighbours too.
        neighbours = [nearest - 1]
        if nearest != self._stamped:
            if (between := self._between(left)) is not None:
                return between
            neighbours.append(nearest + 1)
        return next(filter(self._is_untried, neighbours), None)

    def _between(self, left: int) -> int | None:
        """An untried release in the gap where the home fits best, unless it is at the gap's end."""
        present = {path for path, _ in self._live}
        gaps = [self._gap(*ends, present) for ends in pairwise([_NONE, *sorted(self._opened)])]
        gap = min(gaps, key=lambda gap: (gap.against, -gap.inside, gap.low - gap.high))
        untried = list(filter(self._is_untried, range(gap.low + 1, gap.high)))
        # A command that fails on one release most likely fails on those before it too.
        failed = [each for each in self._failed if gap.low < each < gap.high]
        above = [each for each in untried if each > max(failed, default=gap.low)]
        if above or len(failed) > 1:
            untried = above
        if not (untried and gap.inside):
            return None
        guess = round(gap.share * (len(untried) - 1))
        # A guess may be far off, so neither side may be more than halving can still search.
        reach = 2 ** (left - 1) - 1
        if len(untried) <= 2 * reach + 1:
            guess = max(len(untried) - 1 - reach, min(guess, reach))
        return untried[guess]

    def _gap(self, low: int, high: int, present: set[str]) -> _Gap:
        before, after, live = self._opened.get(low, set()), self._opened[high], self._live
        older = (lines - before for release, lines in self._opened.items() if release < low)
        newer = (lines - after for release, lines in self._opened.items() if release > high)
        strangers = live & set().union(*older, *newer)
        missing = sum(path in present for path, _ in (before & after) - live)
        against = _STRANGER * len(strangers - before - after) + missing
        if low == _NONE:
            return _Gap(low, high, against, len(after - live), 0.5)
        come = len((after - before) & live) + len(before - after - live)
        to_come = len(before ^ after) - come
        return _Gap(low, high, against, min(come, to_come), come / (come + to_come or 1))

    def _nearest(self) -> int:
        return min(sorted(self._opened, reverse=True), key=self._distance)

    def _distance(self, release: int) -> int:
        return len(self._opened[release] ^ self._live)

    def _is_untried(self, release: int) -> bool:
        is_tried = release in self._opened or release in self._failed
        return 0 <= release < len(self._versions) and not is_tried

    def _take(self, release: int, texts: Texts | None) -> None:
        if texts is None:
            self._failed.add(release)
            return
        self._opened[release] = set()
        for path, blob in texts.items():
            self._opened[release] |= _lines(path, blob.read())
            if path not in self._read and isinstance(live := self._home.read(path), File):
                self._live |= _lines(path, live.data)
            self._read.add(path)

    def _stamped_version(self, versions: Sequence[str], newest: Texts) -> str | None:
        """The version that the home has in the files where the newest release has its own."""
        known = {version.encode(): version for version in versions}
        own = versions[-1].encode()
        votes: Counter[str] = Counter()
        for path, blob in newest.items():
            text = blob.read()
            if own in text and isinstance(live := self._home.read(path), File):
                shipped = set(_VERSION_LIKE.findall(text))
                seen = set(_VERSION_LIKE.findall(live.data)) - (shipped - {own})
                votes.update(known[each] for each in sorted(seen & known.keys()) if own in shipped)
        return votes.most_common(1)[0][0] if votes else None


def _lines(path: str, data: bytes) -> Lines:
    """The empty line stands for the file itself."""
    return {(path, line.strip()) for line in (b"", *data.splitlines())}
