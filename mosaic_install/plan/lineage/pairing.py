"""Which file of one release is which of another, where their paths differ.

A false pair would carry the user's edits into a stranger, so a pair that is in doubt is not made.
"""

import posixpath
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from functools import partial
from itertools import groupby
from typing import TypeVar

from mosaic_install.home.files import Blob
from mosaic_install.plan.draft import parents
from mosaic_install.text.similarity import Lines, line_set, share, size

_COMMON = 20
"""A line in more files than this says nothing about which one, and would make the search slow."""
_NEIGHBOURS = 3
"""How many files on each side show the skeleton that a file shares with those beside it."""
_ALIKE = 0.5
"""The share of text that makes two files one, as in git."""
_CLOSE = 1.3
"""Two copies differ about as much if one's differences are under this many times the other's."""

Texts = Mapping[str, Blob]
Pair = tuple[str, str]
Key = TypeVar("Key", bound=Hashable)


def find_renames(old: Texts, new: Texts, rewritten: Set[str] = frozenset()) -> dict[str, str]:
    """Pair the paths that only one release has with those that only the next has.

    A `rewritten` path is in both with unlike texts, and counts as one of each.
    """
    pairing = _Pairing(old, new, rewritten)
    for rule in (pairing.by_text, pairing.by_name, pairing.by_lines, pairing.by_folder):
        if pairing.gone and pairing.come:
            pairing.take(rule())
    return {origin: path for origin, path in pairing.renames.items() if origin != path}


def is_rewritten(old: Blob, new: Blob) -> bool:
    """Whether two texts share so little that they may be two files."""
    return share(line_set(old.read()), line_set(new.read())) < _ALIKE


class _Pairing:
    """Each `by_` rule offers pairs among the paths that the surer rules before it have left."""

    def __init__(self, old: Texts, new: Texts, rewritten: Set[str]) -> None:
        self.old, self.new = old, new
        self.gone = (old.keys() - new.keys()) | rewritten
        self.come = (new.keys() - old.keys()) | rewritten
        self.renames: dict[str, str] = {}
        self._old_paths = sorted(old) if self.gone and self.come else []
        self._lines: dict[Blob, Lines] = {}

    def take(self, pairs: Iterable[Pair]) -> None:
        for origin, path in pairs:
            if origin in self.gone and path in self.come:
                self.gone.remove(origin)
                self.come.remove(path)
                self.renames[origin] = path

    def by_text(self) -> Iterator[Pair]:
        """The same text, where no other file has it, or no other in the same folder."""
        texts = {self.old[p].digest for p in self.gone} & {self.new[p].digest for p in self.come}
        if not texts:
            return
        sides = [
            {p: t for p, t in side.items() if t.digest in texts} for side in (self.old, self.new)
        ]
        for place in (lambda _: "", posixpath.dirname):
            origins, arrivals = (unique({p: (t, place(p)) for p, t in s.items()}) for s in sides)
            yield from (
                pair for pair in self._joined(origins, arrivals) if self.lines(self.old[pair[0]])
            )

    def by_name(self) -> Iterator[Pair]:
        """A like text at a path that ends the same, or that differs in one folder's name."""
        names = {_ending(1, path) for path in self.gone} & {_ending(1, path) for path in self.come}
        if not names:
            return
        sides = [[p for p in side if _ending(1, p) in names] for side in (self.old, self.new)]
        deepest = max(path.count("/") for path in self.gone)
        endings = (partial(_ending, depth) for depth in range(deepest + 1, 0, -1))
        for key in (*endings, *(partial(_without, folder) for folder in range(deepest))):
            if not self.gone:
                return
            origins, arrivals = (unique({p: key(p) for p in each}) for each in sides)
            yield from (p for p in self._joined(origins, arrivals) if self.similarity(*p) >= _ALIKE)

    def by_lines(self) -> Iterator[Pair]:
        """A like text, where each file is the other's one best match."""
        wanted = frozenset().union(*(self.lines(self.old[origin]) for origin in self.gone))
        holders = defaultdict(list)
        for path in self.come:
            for line in self.lines(self.new[path]) & wanted:
                holders[line].append(path)
        shared_lines = frozenset(holders)
        scores: dict[Pair, tuple[float, float]] = {}
        for origin in self.gone:
            rare = (holders[line] for line in self.lines(self.old[origin]) & shared_lines)
            shared = Counter(path for found in rare if len(found) <= _COMMON for path in found)
            likely = sorted(shared, key=lambda path: (-shared[path], path))[:_COMMON]
            scores |= self._scored(origin, likely)
        yield from _clear_winners(scores)

    def by_folder(self) -> Iterator[Pair]:
        """The same name, in a folder that is gone and that other files show to have moved."""
        if not self.renames:
            return
        moves: dict[str, Counter[str]] = defaultdict(Counter)
        for pair in self.renames.items():
            for source, target in _folder_moves(*pair):
                moves[source][target] += 1
        staying = {folder for path in self.new for folder in parents(path)}
        targets = {
            source: min(seen, key=lambda target: (-seen[target], target))
            for source, seen in moves.items()
            if source not in staying
        }
        for origin in sorted(self.gone):
            if folder := next((each for each in parents(origin) if each in targets), None):
                path = posixpath.join(targets[folder], origin[len(folder) + 1 :])
                if path in self.come and self.similarity(origin, path) >= _ALIKE / 2:
                    yield origin, path

    def lines(self, text: Blob) -> Lines:
        if text not in self._lines:
            self._lines[text] = line_set(text.read())
        return self._lines[text]

    def similarity(self, origin: str, path: str) -> float:
        if self.old[origin] == self.new[path]:
            return 1
        return share(self.lines(self.old[origin]), self.lines(self.new[path]))

    def _joined(self, origins: Mapping[Key, str], arrivals: Mapping[Key, str]) -> Iterator[Pair]:
        for key, origin in origins.items():
            if origin in self.gone and arrivals.get(key) in self.come:
                yield origin, arrivals[key]

    def _scored(self, origin: str, paths: Iterable[str]) -> dict[Pair, tuple[float, float]]:
        """How alike each candidate is in text, and in path."""
        scores = {
            (origin, path): (score, _likeness(origin, path))
            for path in paths
            if (score := self.similarity(origin, path)) >= _ALIKE and self._is_kin(origin, path)
        }
        # Where a file was copied and the copies differ about as much, the nearer path is its heir.
        return {
            pair: (text, name)
            for pair, (text, name) in scores.items()
            if not any(n > name and 1 - t < _CLOSE * (1 - text) for t, n in scores.values())
        }

    def _is_kin(self, origin: str, path: str) -> bool:
        """Files made from one skeleton all look alike, so a third of its own text must remain."""
        at = bisect_left(self._old_paths, origin)
        beside = self._old_paths[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
        others = (self.lines(self.old[other]) for other in beside if other != origin)
        own = self.lines(self.old[origin]).difference(*others)
        return 3 * size(own & self.lines(self.new[path])) >= size(own)


def unique(keys: Mapping[str, Key]) -> dict[Key, str]:
    """The paths whose key no other has, by that key."""
    counts = Counter(keys.values())
    return {value: path for path, value in keys.items() if counts[value] == 1}


def _clear_winners(
    scores: Mapping[Pair, tuple[float, float]],
) -> Iterator[Pair]:
    """The best pairs first. A path that two pairs claim equally goes to neither."""
    closed: set[str] = set()
    for _, level in groupby(sorted(scores, key=scores.__getitem__, reverse=True), scores.get):
        pairs = [pair for pair in level if closed.isdisjoint(pair)]
        claims = Counter(path for pair in pairs for path in pair)
        yield from (pair for pair in pairs if claims[pair[0]] == claims[pair[1]] == 1)
        closed |= claims.keys()


def _folder_moves(origin: str, path: str) -> Iterator[Pair]:
    """The moves of folders that a rename bears out: its own, and on up while names agree."""
    while True:
        origin, path = posixpath.dirname(origin), posixpath.dirname(path)
        yield origin, path
        if not origin or not path or posixpath.basename(origin) != posixpath.basename(path):
            return


def _ending(depth: int, path: str) -> str:
    return "/".join(path.split("/")[-depth:])


def _without(folder: int, path: str) -> str:
    *folders, name = path.split("/")
    return "/".join([*folders[:folder], "*", *folders[folder + 1 :], name])


def _likeness(origin: str, path: str) -> float:
    one, other = (set(re.findall(r"[^\W_]+", each)) for each in (origin, path))
    return len(one & other) / (len(one | other) or 1)
