"""Find lines that a choice would drop or double, because a conflict holds one end of a move."""

import re
from collections import Counter

from mosaic_install.merge.pieces import Piece, taking
from mosaic_install.merge.stretches import cut_into_stretches, with_conflicts_at

_WORDING = re.compile(r"(?:\d+[.)] [^\w\n]*)?(\w.*)(?<![\s,])")
"""A line without its indent, bullet, list number and last comma, which a merge may write anew."""


def dropped_or_doubled(base: str, mine: str, new: str, pieces: list[Piece]) -> set[str]:
    """The lines that a choice leaves rarer, or commoner, than either side and a merge of both."""
    old, ours, theirs = map(_lines, (base, mine, new))
    found = set()
    for side in ("mine", "new"):
        picked = _lines("".join(taking(side, pieces)))
        for line in ours | theirs:
            right = ours[line], theirs[line], ours[line] + theirs[line] - old[line]
            # One more copy of a line that the base repeats, such as `fi`, shows no move.
            if picked[line] < min(right) or (picked[line] > max(right) and old[line] < 2):
                found.add(line)
    return found


def with_conflicts_over(
    lines: set[str], base: str, mine: str, new: str, pieces: list[Piece]
) -> list[Piece]:
    """`pieces`, with a conflict wherever a side or the merge has one of the `lines`."""
    stretches = cut_into_stretches(base, mine, new, pieces)
    blamed = set()
    for index, each in enumerate(stretches):
        texts = each.mine, each.new, *taking("mine", each.merged), *taking("new", each.merged)
        if not lines.isdisjoint(_lines("".join(texts))):
            blamed.add(index)
    return with_conflicts_at(stretches, blamed, near=0)


def _lines(text: str) -> Counter[str]:
    return Counter(_WORDING.findall(text))
