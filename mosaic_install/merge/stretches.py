"""Line up a merge with its three versions, so that a conflict can take the place of any part."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mosaic_install.merge.check.balance import tags_in
from mosaic_install.merge.diff import kept
from mosaic_install.merge.fences import Fence, open_fence
from mosaic_install.merge.pieces import Clash, Piece, joined, whole_lines
from mosaic_install.text.encoding import split_lines

_NEAR = 6  # lines between two edits that are shown as one conflict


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
    in_mine, in_new = kept(old, ours), kept(old, theirs)
    in_merged = kept(old, [piece if isinstance(piece, str) else "" for piece in merged])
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


def out_of_step(stretches: list[Stretch]) -> Iterator[range]:
    """Each run of stretches within which only some versions are in a code fence or an element.

    Taking a side for just a part of such a run would leave that open.
    """
    tags = iter(tags_in(text for stretch in stretches for text in stretch[:3]))
    fences: list[Fence | None] = [None] * 3
    depths = [0] * 3
    start = 0
    for index, stretch in enumerate(stretches):
        for side, text in enumerate(stretch[:3]):
            fences[side] = open_fence(text, fences[side])
            depths[side] += sum(tag.step for tag in next(tags))
        if len(set(zip(fences, depths, strict=True))) == 1:
            if start < index:
                yield range(start, index + 1)
            start = index + 1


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
