"""Let an edit follow lines that the other side moved."""

import re
from collections import Counter
from collections.abc import Callable

from mosaic_install.merge.diff import Edit, edits, untouched
from mosaic_install.merge.pieces import Clash, Piece
from mosaic_install.text.encoding import split_lines

_MARKER = re.compile(r"^(?:[-*+]|\d{1,9}[.)]) ")


def merge_with_moves(
    base: str, mine: str, new: str, merge: Callable[[str, str, str], list[Piece]]
) -> list[Piece]:
    """What `merge` makes of the three texts, once each such edit is made in all of them."""
    old, ours = _edited_too(base, mine, new)
    old, theirs = _edited_too(old, new, ours)
    pieces = merge(old, ours, theirs)
    if old == base:
        return pieces
    # An edit that followed its line into a conflict would go with the side that did not make it.
    followed = set(map(_unmarked, set(split_lines(old)) - set(split_lines(base))))
    disputed = "".join(piece.mine + piece.new for piece in pieces if isinstance(piece, Clash))
    return (
        pieces
        if followed.isdisjoint(map(_unmarked, split_lines(disputed)))
        else merge(base, mine, new)
    )


def _edited_too(base: str, mover: str, editor: str) -> tuple[str, str]:
    """The base and the mover's text, with the editor's rewordings of what the mover moved."""
    base_lines, mover_lines, edited = map(split_lines, (base, mover, editor))
    old, moved, now = (list(map(_unmarked, text)) for text in (base_lines, mover_lines, edited))
    places = _moved(old, moved)
    if not places:
        return base, mover
    still_there = set(now)
    for start, end, new_start, new_end in _line_by_line(edits(old, now)):
        at = places.get(start)
        if at is None or any(places.get(i) != at + i - start for i in range(start, end)):
            continue
        before, after = "".join(old[start:end]), "".join(now[new_start:new_end])
        if old[start] not in still_there and _is_rewording(before, after):
            wording = now[new_start] + "".join(edited[new_start + 1 : new_end])
            for lines, first in ((base_lines, start), (mover_lines, at)):
                marker = lines[first].removesuffix(old[start])
                lines[first : first + end - start] = [marker + wording] + [""] * (end - start - 1)
    return "".join(base_lines), "".join(mover_lines)


def _unmarked(line: str) -> str:
    """A line without its bullet or number, which a move may change."""
    return _MARKER.sub("", line)


def _moved(old: list[str], side: list[str]) -> dict[int, int]:
    """Where each moved line went, of those that both texts have just once."""
    in_place = untouched(edits(old, side), len(old))
    counts = Counter(old), Counter(side)
    places = {line: index for index, line in enumerate(side)}
    return {
        index: places[line]
        for index, line in enumerate(old)
        if index not in in_place and counts[0][line] == counts[1][line] == 1
    }


def _line_by_line(found: list[Edit]) -> list[Edit]:
    """The edits, with one that leaves as many lines as it found cut into one for each."""
    result = []
    for edit in found:
        start, end, new_start, new_end = edit
        if end - start == new_end - new_start:
            pairs = enumerate(range(start, end), new_start)
            result += [Edit(i, i + 1, j, j + 1) for j, i in pairs]
        else:
            result.append(edit)
    return result


def _is_rewording(before: str, after: str) -> bool:
    """Whether each has half of the other's words, and the text has gained no paragraph."""
    old, now = (set(re.findall(r"\w+", text)) for text in (before, after))
    return bool(old) and 4 * len(old & now) >= len(old) + len(now) and "\n\n" not in after
