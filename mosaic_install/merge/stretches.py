"""Line up a merge with its three versions, so that a conflict can take the place of any part."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from mosaic_install.merge.check.balance import tags_in
from mosaic_install.merge.diff import kept
from mosaic_install.merge.pieces import Clash, Piece, joined, whole_lines
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.markdown import front_end
from mosaic_install.text.visible import open_marks

_NEAR = 6  # lines between two edits that are shown as one conflict
_END_OF_FRONT = "\n---"  # no line starts with a newline


class Stretch(NamedTuple):
    """One stretch of the file in each version, and what the merge made of it."""

    base: str
    mine: str
    new: str
    merged: Sequence[Piece]


def cut_into_stretches(base: str, mine: str, new: str, pieces: list[Piece]) -> list[Stretch]:
    """The four texts, cut at the lines that all of them share."""
    merged: list[Piece] = []
    for piece in whole_lines(pieces):
        merged += split_lines(piece) if isinstance(piece, str) else [piece]
    old, ours, theirs = map(split_lines, (base, mine, new))
    settled = [piece if isinstance(piece, str) else "" for piece in merged]
    marked_base, *marked_sides = map(_with_front_closed, (old, ours, theirs, settled))
    in_mine, in_new, in_merged = (kept(marked_base, side) for side in marked_sides)
    cuts = {(0, 0, 0, 0), (len(old), len(ours), len(theirs), len(merged))}
    for i in in_mine.keys() & in_new.keys() & in_merged.keys():
        cuts.add((i, in_mine[i], in_new[i], in_merged[i]))
        cuts.add((i + 1, in_mine[i] + 1, in_new[i] + 1, in_merged[i] + 1))
    for start, end in pairwise(sorted(cuts)):
        if len({high - low for low, high in zip(start, end, strict=True)}) == 1:
            b, m, n, r = start  # each version has as many lines here, so they pair off
            cuts.update((b + i, m + i, n + i, r + i) for i in range(end[0] - b))
    stretches = []
    for (b, m, n, r), (b_end, m_end, n_end, r_end) in pairwise(sorted(cuts)):
        was, own, now = map("".join, (old[b:b_end], ours[m:m_end], theirs[n:n_end]))
        stretches.append(Stretch(was, own, now, merged[r:r_end]))
    return stretches


def _with_front_closed(lines: list[str]) -> list[str]:
    """With a mark of its own for the line that ends front matter, so that no rule passes for it."""
    if not (end := front_end(lines) if lines else None):
        return lines
    return [*lines[: end - 1], _END_OF_FRONT, *lines[end:]]


def out_of_step(*states: Sequence[Sequence[object]]) -> Iterator[range]:
    """Each run of stretches within which the versions differ in what they have open.

    Taking a side for just a part of such a run would leave that open. Each of `states` has the
    three versions' values at the end of every stretch.
    """
    start = 0
    for index, at_its_end in enumerate(zip(*states, strict=True)):
        if all(len(set(values)) == 1 for values in at_its_end):
            if start < index:
                yield range(start, index + 1)
            start = index + 1


def fences_and_comments(stretches: list[Stretch]) -> list[tuple[str | None, ...]]:
    """The mark that each version of Markdown has open at the end of each stretch."""
    versions = zip(*(stretch[:3] for stretch in stretches), strict=True)
    return list(zip(*map(open_marks, versions), strict=True))


def tag_depths(stretches: list[Stretch]) -> list[tuple[int, ...]]:
    """How many elements each version has open at the end of each stretch."""
    tags = tags_in(text for stretch in stretches for text in stretch[:3])
    steps = [sum(tag.step for tag in each) for each in tags]
    return list(zip(*(accumulate(steps[side::3]) for side in range(3)), strict=True))


def with_conflicts_at(stretches: list[Stretch], blamed: set[int], near: int = _NEAR) -> list[Piece]:
    """Blamed edits that are `near` each other become one conflict, to be seen at once."""
    between = {
        index
        for above, below in pairwise(sorted(blamed))
        if below - above <= near + 1 and all(_is_settled(s) for s in stretches[above + 1 : below])
        for index in range(above + 1, below)
    }
    pieces: list[Piece] = []
    for index, stretch in enumerate(stretches):
        if index in blamed:
            pieces.append(Clash(*stretch[:3]))
        elif index in between:
            merged = joined(stretch.merged) or ""
            pieces.append(Clash(stretch.base, merged, merged))
        else:
            pieces += stretch.merged
    return whole_lines(pieces)


def _is_settled(stretch: Stretch) -> bool:
    return joined(stretch.merged) is not None and len(stretch.merged) <= _NEAR
