"""The plain merge by lines, which every closer look starts from."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from merge3 import Merge3

from mosaic_install.merge.diff import edits
from mosaic_install.merge.pieces import Clash, Piece, changed
from mosaic_install.text.encoding import split_lines


def merge_lines(base: str, mine: str, new: str) -> list[Piece]:
    """Merge as git does, but blind to spaces at the ends of lines."""
    pieces: list[Piece] = []
    for (old, was), (ours, our_keys), (theirs, their_keys) in _stretches(base, mine, new):
        if old == theirs:
            pieces.append("".join(ours))
        elif our_keys == their_keys == was:
            pieces.append("".join(map(changed, old, ours, theirs)))
        elif their_keys in (was, our_keys):
            pieces.append("".join(ours))
        elif our_keys == was:
            pieces.append(_with_line_breaks(old, ours, theirs))
        else:
            pieces.append(Clash("".join(old), "".join(ours), "".join(theirs)))
    return pieces


def _with_line_breaks(old: list[str], spaced: list[str], edited: list[str]) -> str:
    """The release's lines, with the two spaces that the user gave any: in Markdown, a break."""
    if len(edited) != len(old):
        return "".join(edited)
    return "".join(
        line.rstrip() + "  \n" if line.strip() and now.endswith("  \n") and now != was else line
        for was, now, line in zip(old, spaced, edited, strict=True)
    )


def _stretches(*texts: str) -> Iterator[list[tuple[list[str], list[str]]]]:
    """Each stretch of the three texts in turn, as its lines and those without their last spaces."""
    lines = list(map(split_lines, texts))
    keys = [[line.rstrip(" \t\n") for line in side] for side in lines]
    for starts, ends in pairwise(_cuts(*keys)):
        yield [
            (side[start:end], bare[start:end])
            for side, bare, start, end in zip(lines, keys, starts, ends, strict=True)
        ]


def _cuts(base: list[str], mine: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    """The places in each text that part changed lines from the rest."""
    matcher: Any = _Matcher
    yield 0, 0, 0
    for region in Merge3(base, mine, new, sequence_matcher=matcher).find_sync_regions():
        base_start, base_end, my_start, my_end, new_start, new_end = region
        yield base_start, my_start, new_start
        yield base_end, my_end, new_end


class _Matcher:
    """`edits`, in the shape that merge3 asks for."""

    def __init__(self, _junk: None, old: Sequence[str], new: Sequence[str]) -> None:
        self.old, self.new = old, new

    def get_matching_blocks(self) -> list[tuple[int, int, int]]:
        blocks = []
        i = j = 0
        for edit in edits(self.old, self.new):
            blocks.append((i, j, edit.start - i))
            i, j = edit.end, edit.new_end
        return [*blocks, (i, j, len(self.old) - i), (len(self.old), len(self.new), 0)]
