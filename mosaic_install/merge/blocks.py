"""Widen the conflicts that cut through blocks of code, so that a side that is taken still runs."""

import re

from mosaic_install.merge.check import merge_faults
from mosaic_install.merge.check.balance import is_closing
from mosaic_install.merge.pieces import Clash, Piece, if_each_is_taken, joined, whole_lines
from mosaic_install.merge.stretches import cut_into_stretches, with_conflicts_at
from mosaic_install.text.formats import Format
from mosaic_install.text.markdown import indent

_MOST_ROUNDS = 6
_REMARK = re.compile(r"\s*(?:#|//|--|$)")

Nesting = tuple[str, str, int]
"""The line that opens a block, a line in it or at its end, and how much deeper that one lies."""


def with_whole_blocks(
    base: str, mine: str, new: str, pieces: list[Piece], form: Format
) -> list[Piece]:
    """`pieces`, with their conflicts widened until no side puts a line into a foreign block."""
    sides = [_nestings(text) for text in (mine, new)]
    in_base, in_mine, in_new = (set(map(str.strip, each.split("\n"))) for each in (base, mine, new))

    def is_misplaced(head: str, line: str) -> bool:
        """One side may add a line under a head that the other rewords, but not end its block."""
        has_both = {head, line} <= in_mine or {head, line} <= in_new
        return is_closing(line) or (head in in_base and has_both)

    def strays(*texts: str) -> set[str]:
        taken = set().union(*map(_nestings, texts)).difference(*sides)
        pairs = ((head, line) for head, line, _ in taken if is_misplaced(head, line))
        return {line for pair in pairs for line in pair if line}

    if_mine, if_new = if_each_is_taken(pieces)
    if not (found := strays(if_mine, if_new)):
        return pieces
    stretches = cut_into_stretches(base, mine, new, pieces)
    edited = {
        index: set(map(str.strip, (each.mine + each.new).split("\n")))
        for index, each in enumerate(stretches)
        if each.mine != each.new
    }
    blamed: set[int] = set()
    for _ in range(_MOST_ROUNDS):
        blamed |= {index for index, said in edited.items() if not said.isdisjoint(found)}
        wider = with_conflicts_at(stretches, blamed, near=0)
        if not (found := strays(*if_each_is_taken(wider))):
            if joined(wider) is None and not merge_faults(base, mine, new, wider, form):
                return wider
            break
    # A side that splits no block keeps what was merged into it.
    ours, theirs = mine if strays(if_mine) else if_mine, new if strays(if_new) else if_new
    return whole_lines([Clash(base, ours, theirs)])


def _nestings(text: str) -> set[Nesting]:
    found = set()
    above = [(-1, "")]
    for line in text.split("\n"):
        if _REMARK.match(line):
            continue
        depth, ended = indent(line), None
        while above[-1][0] >= depth:
            ended = above.pop()
        level, head = ended if ended and is_closing(line) else above[-1]
        found.add((head, line.strip(), depth - level))
        above.append((depth, line.strip()))
    return found
