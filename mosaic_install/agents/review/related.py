"""The clause that an old rule may repeat or contradict, going by the rare words that they share."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from mosaic_install.agents.inline import bare
from mosaic_install.agents.law.clauses import Clause

_STEM = 4
"""So many letters make `merge`, `merged` and `merging` one word."""
_LEAST_LIKENESS = 0.2
_FILLERS = (
    "all and any are before but can does each every for from has have into its may must never not "
    "one only that the then there this use when with without you your"
)


class Clauses:
    def __init__(self, clauses: Iterable[Clause]) -> None:
        self._stems = {clause: _stems(f"{clause.id} {clause.text}") for clause in clauses}
        uses = Counter(stem for stems in self._stems.values() for stem in stems)
        self._weights = {stem: math.log(1 + len(self._stems) / n) for stem, n in uses.items()}
        self._lengths = {clause: self._length(stems) for clause, stems in self._stems.items()}

    def nearest(self, rule: str) -> str | None:
        """The clause, with its id. One word in common is chance."""
        own = _stems(rule) & self._weights.keys()
        length = self._length(own)
        likeness = {
            clause: self._length(shared) ** 2 / (length * self._lengths[clause])
            for clause, stems in self._stems.items()
            if len(shared := own & stems) > 1
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is None or likeness[best] < _LEAST_LIKENESS:
            return None
        return f"[{best.id}] {bare(best.text)}"

    def _length(self, stems: Iterable[str]) -> float:
        return math.hypot(*(self._weights[stem] for stem in sorted(stems)))


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[^\W\d_]{3,}", text.lower())).difference(_FILLERS.split())
    return {word[:_STEM] for word in words}
