"""The plain merge by lines, which every closer look starts from."""

from collections.abc import Iterator, Sequence
from typing import Any

from merge3 import Merge3

from mosaic_install.merge.diff import edits
from mosaic_install.merge.pieces import Clash, Piece, changed
from mosaic_install.text.encoding import split_lines


def merge_lines(base: str, mine: str, new: str) -> list[Piece]:
    """Merge as git does, but blind to spaces at the ends of lines."""
    sides = [split_lines(text) for text in (base, mine, new)]
    pieces: list[Piece] = []
    for old, ours, theirs in _regions(*sides):
        if old == theirs:
            pieces.append("".join(ours))
            continue
        was, our_keys, their_keys = map(_keys, (old, ours, theirs))
        if our_keys == their_keys == was:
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


def _regions(
    base: list[str], mine: list[str], new: list[str]
) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """Each stretch of the three texts in turn."""
    matcher: Any = _Matcher
    merger = Merge3(_keys(base), _keys(mine), _keys(new), sequence_matcher=matcher)
    b = m = n = 0
    for b_start, b_end, m_start, m_end, n_start, n_end in merger.find_sync_regions():
        yield base[b:b_start], mine[m:m_start], new[n:n_start]
        yield base[b_start:b_end], mine[m_start:m_end], new[n_start:n_end]
        b, m, n = b_end, m_end, n_end


def _keys(lines: list[str]) -> list[str]:
    return [line.rstrip(" \t\n") for line in lines]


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
