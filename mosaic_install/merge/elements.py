"""Widen the conflicts that cut through elements such as `<step>`, in files with no keys."""

import re
from collections import Counter

from mosaic_install.merge.check import merge_faults
from mosaic_install.merge.check.balance import unbalanced_tags
from mosaic_install.merge.check.lines import BOUNDARY
from mosaic_install.merge.pieces import Clash, Piece, if_each_is_taken, joined, whole_lines
from mosaic_install.merge.stretches import (
    Stretch,
    cut_into_stretches,
    fences_and_comments,
    out_of_step,
    tag_depths,
    with_conflicts_at,
)
from mosaic_install.text.formats import Format


def with_whole_elements(
    base: str, mine: str, new: str, pieces: list[Piece], form: Format
) -> list[Piece]:
    """`pieces`, with their conflicts widened until a side that is taken keeps its own tags."""

    def splits_one(pieces: list[Piece]) -> bool:
        return any(unbalanced_tags([base, mine, new, text]) for text in if_each_is_taken(pieces))

    stretches = cut_into_stretches(base, mine, new, pieces)
    clashing = {index for index, stretch in enumerate(stretches) if joined(stretch.merged) is None}
    blamed = {index for index in clashing if _loses_tags(stretches[index])}
    if not (blamed or splits_one(pieces)):
        return pieces
    wider = with_conflicts_at(stretches, blamed, near=0)
    if splits_one(wider):
        runs = out_of_step(fences_and_comments(stretches), tag_depths(stretches))
        spans = (span for span in runs if not clashing.isdisjoint(span))
        wider = with_conflicts_at(stretches, clashing.union(*spans), near=0)
    is_whole = joined(wider) is None and not splits_one(wider)
    if is_whole and not merge_faults(base, mine, new, wider, form):
        return wider
    return whole_lines([Clash(base, mine, new)]) if splits_one(pieces) else pieces


def _loses_tags(stretch: Stretch) -> bool:
    """Whether taking a side brings back its lines without the tags that it has around them."""
    taken = if_each_is_taken(stretch.merged)
    mine, new, if_mine, if_new = (
        Counter(re.findall(BOUNDARY, "\n" + text)) for text in (stretch.mine, stretch.new, *taken)
    )
    return bool(mine - if_mine or new - if_new)
