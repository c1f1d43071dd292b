"""The clause that an old rule may repeat or contradict, going by the rare words that they share."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from mosaic_install.agents.inline import bare
from mosaic_install.agents.law.clauses import Clause

_LEAST_SHARE = 0.3
"""So much of a rule's words, by weight, must be in the clause. Its id counts twice."""
_FILLERS = frozenset(
    re.findall(
        r"\w+",
        """all and any are before but can does each every for from has have into its may must never
        not one only that the then there this use what when with without you your""",
    )
)


class Clauses:
    def __init__(self, clauses: Iterable[Clause]) -> None:
        self._names = {clause: _stems(clause.id.partition(".")[2]) for clause in clauses}
        self._stems = {clause: name | _stems(clause.text) for clause, name in self._names.items()}
        self._uses = Counter(stem for stems in self._stems.values() for stem in stems)

    def nearest(self, rule: str) -> str | None:
        """The clause, with its id. One shared word is chance, unless the id is that word."""
        own = _stems(rule)
        scores = {
            clause: self._weight(own & stems) + self._weight(own & self._names[clause])
            for clause, stems in self._stems.items()
            if own & self._names[clause] or len(own & stems) > 1
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < _LEAST_SHARE * self._weight(own):
            return None
        return f"[{best.id}] {bare(best.text)}"

    def _weight(self, stems: Iterable[str]) -> float:
        """A word weighs more, the fewer clauses have it."""
        return math.fsum(math.log(1 + len(self._stems) / (self._uses[s] or 1)) for s in stems)


def _stems(text: str) -> set[str]:
    """Paths say nothing of a rule's matter. `merge`, `merged` and `merging` are one word."""
    prose = " ".join(word for word in text.lower().split() if "/" not in word)
    words = set(re.findall(r"[^\W\d_]{3,}", prose)) - _FILLERS
    return {re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)[:6] for word in words}
