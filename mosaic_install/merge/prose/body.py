"""Merge the body of a Markdown file, section by section."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from mosaic_install.merge.diff import kept
from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.moves import merge_with_moves
from mosaic_install.merge.pieces import Clash, Piece, changed, joined, surplus, taking, whole_lines
from mosaic_install.merge.prose import numbering
from mosaic_install.merge.prose.nesting import follow_indents
from mosaic_install.merge.prose.sections import follow_moved_sections
from mosaic_install.merge.prose.units import cut
from mosaic_install.merge.prose.weave import weave
from mosaic_install.merge.prose.words import merge_restyled
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.passages import passages
from mosaic_install.text.visible import is_fence, open_marks


def merge_body(base: str, mine: str, new: str) -> Iterator[Piece]:
    """Each section is merged only when its pieces are asked for."""
    yield from merge_with_moves(*follow_moved_sections(base, mine, new), _merge_sections)


def _merge_sections(*texts: str) -> Iterator[Piece]:
    recount = numbering.can_recount(*texts)
    for section in _sections(*texts):
        yield from _merge_section(section, recount)


def _sections(*texts: str) -> Iterator[list[str]]:
    """The three texts, cut at each heading that all have just once, and in one order."""
    versions = [passages(text) for text in texts]
    base, mine, new = headings = [[passage.heading for passage in version] for version in versions]
    counts = [Counter(version) for version in headings]
    in_mine, in_new = kept(base, mine), kept(base, new)
    cuts = [
        (i, in_mine[i], in_new[i])
        for i, heading in enumerate(base)
        if i in in_mine and i in in_new and all(count[heading] == 1 for count in counts)
    ]
    for starts, ends in pairwise([(0, 0, 0), *cuts, tuple(map(len, versions))]):
        yield [
            "".join(passage.heading + passage.body for passage in version[start:end])
            for version, start, end in zip(versions, starts, ends, strict=True)
        ]


def _merge_section(texts: list[str], recount: bool) -> list[Piece]:
    if len(set(texts)) < 3:
        return [changed(*texts)]
    alike = follow_indents(*texts)
    old, ours, theirs = map(numbering.without_numbers, alike) if recount else alike
    pieces = weave(old, ours, theirs, cut)
    if joined(pieces) is None and (by_line := _by_line(old, ours, theirs)) is not None:
        pieces = [by_line]
    settled = "".join(piece for piece in pieces if isinstance(piece, str))
    if surplus(*map(numbering.fixed_numbers, (old, ours, theirs, settled))):
        plain = merge_lines(*texts)
        return plain if joined(plain) is None else whole_lines([Clash(*texts)])
    return numbering.with_numbers(pieces) if recount else pieces


def _by_line(base: str, mine: str, new: str) -> str | None:
    """The merge by lines, if wherever they conflict one side changed no word.

    That side may have split a paragraph or joined two, which leaves no units to pair.
    """
    done = []
    pieces = merge_lines(base, mine, new)
    for piece, mark in zip(pieces, open_marks(taking("mine", pieces)), strict=True):
        if isinstance(piece, str):
            done.append(piece)
        elif is_fence(mark) or any(map(_has_a_fence_line, piece)):
            return None
        elif (merged := merge_restyled(*piece)) is not None:
            done.append(merged)
        else:
            return None
    return "".join(done)


def _has_a_fence_line(text: str) -> bool:
    return any(map(is_fence, open_marks(split_lines(text))))
