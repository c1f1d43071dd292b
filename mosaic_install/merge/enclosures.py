"""Widen the conflicts that cut through a code fence or a comment in Markdown."""

from operator import ne

from mosaic_install.merge.pieces import Piece, joined, taking
from mosaic_install.merge.stretches import (
    cut_into_stretches,
    fences_and_comments,
    out_of_step,
    with_conflicts_at,
)
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.visible import open_marks

_Enclosed = tuple[str | None, str, str | None]
"""A line, between the marks that are open above it and below it."""


def with_whole_enclosures(base: str, mine: str, new: str, pieces: list[Piece]) -> list[Piece]:
    """`pieces`, widened if taking a side would move a line into or out of a fence or comment."""
    known = _enclosed(mine) | _enclosed(new)
    known_lines = {line for _, line, _ in known}

    def harm(merged: list[Piece]) -> int:
        """Count the signs of a cut: lines that a choice moves, and pieces whose end it decides."""
        ours, theirs = taking("mine", merged), taking("new", merged)
        moved = (_enclosed("".join(ours)) ^ _enclosed("".join(theirs))) - known
        ends_apart = sum(map(ne, open_marks(ours), open_marks(theirs)))
        return sum(line in known_lines for _, line, _ in moved) + ends_apart

    if not harm(pieces):
        return pieces
    stretches = cut_into_stretches(base, mine, new, pieces)
    *marks, _ = fences_and_comments(stretches)
    runs = list(out_of_step([*marks, (None, None, None)]))  # the file's end closes everything
    clashing = {index for index, stretch in enumerate(stretches) if joined(stretch.merged) is None}
    around = {index for run in runs if not clashing.isdisjoint(run) for index in run}
    # The runs that hold a conflict; then each conflict's whole stretch too; then every run.
    choices = around, around | clashing, clashing.union(*runs)
    wider = (with_conflicts_at(stretches, blamed, near=0) for blamed in choices)
    return min(pieces, *wider, key=harm)  # of equals, the first and narrowest


def _enclosed(text: str) -> set[_Enclosed]:
    lines = split_lines(text)
    below = open_marks(lines)
    return {each for each in zip([None, *below], lines, below, strict=False) if each[1].strip()}
