"""Find where a merge's conflicts are, so that either side can be taken."""

import re
from collections.abc import Iterable
from functools import cache

from mosaic_install.merge.check import merge_faults
from mosaic_install.merge.finishing import finished
from mosaic_install.merge.half_moves import dropped_or_doubled, with_conflicts_over
from mosaic_install.merge.pieces import Clash, Piece, joined, taking, whole_lines
from mosaic_install.text.formats import Format

_MOST_WIDENINGS = 6  # a wider conflict can take in one end of another move


def located(
    base: str,
    mine: str,
    new: str,
    form: Format,
    proposals: Iterable[list[Piece]],
    plain: list[Piece],
) -> list[Piece]:
    """The merge with its conflicts, widened until no choice drops or doubles a line.

    Those of `plain`, the merge by lines, may then be narrower. A closer merge pairs the wrong parts
    where a side changed how the text divides, as when it mends a fence.
    """

    @cache
    def harmed(*pieces: Piece) -> set[str]:
        taken = ("".join(taking(side, pieces)) for side in ("mine", "new"))
        picks = [finished(text, mine, new, form) for text in taken]
        return dropped_or_doubled([base, mine, new], picks, form)

    @cache
    def widened(*start: Piece) -> list[Piece]:
        pieces = list(start)
        lines: set[str] = set()
        for _ in range(_MOST_WIDENINGS):
            if joined(pieces) is not None:
                break
            if not (wrong := harmed(*pieces)):
                return pieces
            lines |= wrong
            wider = with_conflicts_over(lines, base, mine, new, pieces)
            pieces = _with_conflicts(base, mine, new, form, [wider])
        return whole_lines([Clash(base, mine, new)])

    found = _with_conflicts(base, mine, new, form, proposals)
    if not harmed(*found):
        return found
    by_line = _with_conflicts(base, mine, new, form, [plain])
    return min(widened(*found), widened(*by_line), key=_width)


def _width(pieces: list[Piece]) -> int:
    return sum(len(piece.mine + piece.new) for piece in pieces if isinstance(piece, Clash))


def _with_conflicts(
    base: str, mine: str, new: str, form: Format, proposals: Iterable[list[Piece]]
) -> list[Piece]:
    """The first proposal whose settled parts pass the check; or the last, with more conflicts."""
    for pieces in proposals:
        if form.kind == "markdown" and re.search("```|~~~|<!--", base + mine + new):
            from mosaic_install.merge.enclosures import with_whole_enclosures

            pieces = with_whole_enclosures(base, mine, new, pieces)
        found = merge_faults(base, mine, new, pieces, form)
        if not found:
            break
    else:
        from mosaic_install.merge.confine import confined

        pieces = confined(base, mine, new, pieces, found, form)
    if form.is_keyed or "</" not in base + mine + new or joined(pieces) is not None:
        return pieces
    from mosaic_install.merge.elements import with_whole_elements

    return with_whole_elements(base, mine, new, pieces, form)
