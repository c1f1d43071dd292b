"""Find lines that both sides have and a choice would drop: a conflict holds one end of a move."""

import re
from collections import Counter

from mosaic_install.merge.pieces import Piece, taking
from mosaic_install.merge.stretches import cut_into_stretches, with_conflicts_at


def lost_lines(base: str, mine: str, new: str, pieces: list[Piece]) -> set[str]:
    old, ours, theirs = map(_lines, (base, mine, new))
    if_mine, if_new = (_lines("".join(taking(side, pieces))) for side in ("mine", "new"))
    kept_by_both = (ours & theirs).keys() & (ours + theirs - old).keys()
    return kept_by_both - (if_mine & if_new).keys()


def with_conflicts_over(
    lost: set[str], base: str, mine: str, new: str, pieces: list[Piece]
) -> list[Piece]:
    """`pieces`, with a conflict wherever a side has one of the `lost` lines."""
    stretches = cut_into_stretches(base, mine, new, pieces)
    blamed = {i for i, each in enumerate(stretches) if lost & _lines(each.mine + each.new).keys()}
    return with_conflicts_at(stretches, blamed, near=0)


def _lines(text: str) -> Counter[str]:
    """The lines without their indents, bullets and numbers, which a merge may write anew."""
    return Counter(filter(None, re.sub(r"(?m)^[^\w\n]+|\d", "", text).split("\n")))
