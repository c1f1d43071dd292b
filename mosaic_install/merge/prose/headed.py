"""Start a conflict over a heading at that heading, and not in the section above it."""

from mosaic_install.merge.pieces import Clash, Piece, changed
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.passages import passages


def from_their_headings(pieces: list[Piece], mine: str, new: str) -> list[Piece]:
    """Text that one side removed, and the other left alone, is in no dispute.

    Brought back without its own heading, it would end whatever section is above the conflict.
    """
    in_both = set(filter(str.strip, split_lines(mine))).intersection(split_lines(new))
    result: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, Clash):
            was, ours, theirs = above = list(map(_above_a_heading, piece))
            is_removed = was in (ours, theirs) and not changed(was, ours, theirs)
            have_headings = all(map(str.removeprefix, piece, above))
            if is_removed and have_headings and in_both.isdisjoint(split_lines(was)):
                piece = Clash(*map(str.removeprefix, piece, above))
        result.append(piece)
    return result


def _above_a_heading(text: str) -> str:
    return "".join(passage.body for passage in passages(text) if not passage.level)
