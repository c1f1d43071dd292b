"""Let an edit follow lines that the other side moved."""

import re
from collections import Counter

from mosaic_install.merge.diff import Edit, edits, untouched
from mosaic_install.text.encoding import split_lines


def follow_moved_lines(base: str, mine: str, new: str) -> tuple[str, str, str]:
    """The three texts, with each such edit already made in all of them."""
    base, mine = _edited_too(base, mine, new)
    base, new = _edited_too(base, new, mine)
    return base, mine, new


def _edited_too(base: str, mover: str, editor: str) -> tuple[str, str]:
    """The base and the mover's text, with the editor's rewordings of what the mover moved."""
    old, moved, edited = map(split_lines, (base, mover, editor))
    places = _moved(old, moved)
    if not places:
        return base, mover
    still_there = set(edited)
    for start, end, new_start, new_end in _line_by_line(edits(old, edited)):
        targets = [places.get(i, -1) for i in range(start, end)]
        if not targets or targets != list(range(targets[0], targets[0] + end - start)):
            continue
        before, after = "".join(old[start:end]), "".join(edited[new_start:new_end])
        if targets[0] >= 0 and old[start] not in still_there and _is_rewording(before, after):
            old[start:end] = [after] + [""] * (end - start - 1)
            moved[targets[0] : targets[-1] + 1] = old[start:end]
    return "".join(old), "".join(moved)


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
