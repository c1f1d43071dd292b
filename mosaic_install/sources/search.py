"""Finding the release that a home holds, where each release is costly to open.

A release and a home are both read as a set of lines, each with its path. A home is later than a
release if it has lines that came only afterwards, which lets the search halve what is left.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from mosaic_install.home.files import Blob, File
from mosaic_install.home.view import Home

Texts = Mapping[str, Blob]
"""A release's files, by their paths in the home."""
Lines = set[tuple[str, bytes]]

_VERSION_LIKE = re.compile(rb"(?<![0-9.])\d+(?:\.\w+)*(?:-\w+(?:\.\w+)*)?")
_NOISE = 10
"""Lines come and go, so later ones count unless ten times as many lasting ones are missing."""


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
        """An untried release between the last that the home is later than, and the next."""
        opened = sorted(self._opened)
        passed = [pair for pair in pairwise(opened) if self._is_later(*pair)]
        low, high = passed[-1] if passed else (-1, opened[0])
        untried = list(filter(self._is_untried, range(low + 1, high)))
        # A command that fails on one release most likely fails on those before it too.
        failed = [each for each in self._failed if low < each < high]
        above = [each for each in untried if each > max(failed, default=low)]
        if above or len(failed) > 1:
            untried = above
        if not untried:
            return None
        share = self._share(low, high) if passed else 0.5
        guess = round(share * (len(untried) - 1))
        # A guess may be far off, so neither side may be more than halving can still search.
        reach = 2 ** (left - 1) - 1
        if len(untried) <= 2 * reach + 1:
            guess = max(len(untried) - 1 - reach, min(guess, reach))
        return untried[guess]

    def _is_later(self, release: int, following: int) -> bool:
        before, after = self._opened[release], self._opened[following]
        later = len((after - before) & self._live)
        present = {path for path, _ in self._live}
        missing = sum(path in present for path, _ in (before & after) - self._live)
        return _NOISE * later > missing

    def _share(self, low: int, high: int) -> float:
        """How much of what came between two releases the home has."""
        added = self._opened[high] - self._opened[low]
        removed = self._opened[low] - self._opened[high]
        has, still_has = len(added & self._live), len(removed & self._live)
        return (has + len(removed) - still_has) / (len(added) + len(removed))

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
