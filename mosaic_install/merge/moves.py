"""Let an edit follow lines that the other side moved."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import count

from mosaic_install.merge.diff import Edit, edits, kept
from mosaic_install.merge.pieces import Clash, Piece
from mosaic_install.remembering import remembered
from mosaic_install.text.encoding import split_lines

_MARKER = re.compile(r"\n(?:[-*+]|\d{1,9}[.)]) ")


def merge_with_moves(
    base: str, mine: str, new: str, merge: Callable[[str, str, str], Iterable[Piece]]
) -> Iterable[Piece]:
    """What `merge` makes of the three texts, once each such edit is made in all of them."""
    old, ours = _edited_too(base, mine, new)
    old, theirs = _edited_too(old, new, ours)
    if old == base:
        return merge(old, ours, theirs)
    pieces = list(merge(old, ours, theirs))
    # An edit that followed its line into a conflict would go with the side that did not make it.
    followed = set(_unmarked(old)) - set(_unmarked(base))
    disputed = "".join(piece.mine + piece.new for piece in pieces if isinstance(piece, Clash))
    return pieces if followed.isdisjoint(_unmarked(disputed)) else merge(base, mine, new)


def _edited_too(base: str, mover: str, editor: str) -> tuple[str, str]:
    """The base and the mover's text, with the editor's rewordings of what the mover moved."""
    old = _unmarked(base)
    places = _moved(old, _unmarked(mover))
    if not places:
        return base, mover
    base_lines, mover_lines, edited = map(split_lines, (base, mover, editor))
    now = _unmarked(editor)
    still_there = set(now)
    for start, end, new_start, new_end in line_by_line(edits(old, now)):
        at = places.get(start)
        if at is None or any(places.get(i) != at + i - start for i in range(start, end)):
            continue
        before, after = "".join(old[start:end]), "".join(now[new_start:new_end])
        if old[start] not in still_there and is_rewording(before, after):
            wording = now[new_start] + "".join(edited[new_start + 1 : new_end])
            for lines, first in ((base_lines, start), (mover_lines, at)):
                marker = lines[first].removesuffix(old[start])
                lines[first : first + end - start] = [marker + wording] + [""] * (end - start - 1)
    return "".join(base_lines), "".join(mover_lines)


@remembered(4)
def _unmarked(text: str) -> list[str]:
    """The lines without their bullets or numbers, which a move may change."""
    return split_lines(_MARKER.sub("\n", "\n" + text)[1:])


def _moved(old: list[str], side: list[str]) -> dict[int, int]:
    """Where each moved line went, of those that both texts have just once."""
    was, now = unique_places(old), unique_places(side)
    places = {i: now[line] for line, i in was.items() if line in now}
    if list(places.values()) == sorted(places.values()):
        return {}
    in_place = kept(old, side)
    return {index: place for index, place in places.items() if index not in in_place}


def unique_places(lines: list[str]) -> dict[str, int]:
    """The place of each line that is there just once, in order."""
    places = dict(zip(lines, count()))
    for line, copies in Counter(lines).items():
        if copies > 1:
            del places[line]
    return places


def line_by_line(found: list[Edit]) -> list[Edit]:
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


def is_rewording(before: str, after: str) -> bool:
    """Whether each has half of the other's words, and the text has gained no paragraph."""
    old, now = (set(re.findall(r"\w+", text)) for text in (before, after))
    return bool(old) and 4 * len(old & now) >= len(old) + len(now) and "\n\n" not in after
