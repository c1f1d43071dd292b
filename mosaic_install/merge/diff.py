"""The edits that turn one sequence of lines or words into another."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

# The exact search keeps one bit for each pair of items, so it is held to this many pairs.
_MAX_PAIRS = 4_000_000
_MAX_WIDTH = 4_000


class Edit(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """The edits in order. One that could stand in several places stands where git puts it."""
    found: list[Edit] = []
    _search(old, new, Edit(0, len(old), 0, len(new)), found, depth=4)
    return _slide(old, new, found)


def kept(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Where each item of `old` that no edit touches stands in `new`."""
    return untouched(edits(old, new), len(old))


def untouched(found: list[Edit], size: int) -> dict[int, int]:
    """Like `kept`, from the edits to `size` items."""
    places: dict[int, int] = {}
    i = j = 0
    for edit in (*found, Edit(size, 0, 0, 0)):
        places.update(zip(range(i, edit.start), count(j)))
        i, j = edit.end, edit.new_end
    return places


def _search(
    old: Sequence[str], new: Sequence[str], span: Edit, found: list[Edit], depth: int
) -> None:
    start, end, new_start, new_end = span
    while start < end and new_start < new_end and old[start] == new[new_start]:
        start, new_start = start + 1, new_start + 1
    while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    if start == end or new_start == new_end or end - start == new_end - new_start == 1:
        if start < end or new_start < new_end:  # one edit is all that is left, as it mostly is
            found.append(Edit(start, end, new_start, new_end))
        return
    a, b = old[start:end], new[new_start:new_end]
    exact = len(a) * len(b) <= _MAX_PAIRS
    pairs = _longest_common(a, b) if exact else _landmarks(a, b) if depth else []
    if len(a) == len(b) and (exact or not pairs):
        # Among repeated items, an edit in place explains as much as an insertion and a deletion.
        in_place = [(i, i) for i in range(len(a)) if a[i] == b[i]]
        if len(in_place) >= (len(pairs) if exact else 0.9 * len(a)):
            pairs = in_place
    last_i = last_j = 0
    for i, j in (*pairs, (len(a), len(b))):
        if i > last_i or j > last_j:
            gap = Edit(start + last_i, start + i, new_start + last_j, new_start + j)
            if exact or not pairs:
                found.append(gap)
            else:
                _search(old, new, gap, found, depth - 1)
        last_i, last_j = i + 1, j + 1


def _longest_common(a: Sequence[str], b: Sequence[str]) -> list[tuple[int, int]]:
    """A longest common subsequence, by the bit-parallel method of Allison, Dix and Hyyrö.

    Bit i of row j is clear where a[i] lengthens what a[:i] has in common with b[:j].
    """
    if len(a) > max(len(b), _MAX_WIDTH):
        return [(i, j) for j, i in _longest_common(b, a)]
    shared = set(a).intersection(b)
    if not shared:
        return []
    places = dict.fromkeys(shared, 0)
    for i, item in enumerate(a):
        if item in shared:
            places[item] |= 1 << i
    row = ones = (1 << len(a)) - 1
    rows = [row]
    for item in b:
        if item in places:
            hits = row & places[item]
            row = ((row + hits) | (row - hits)) & ones
        rows.append(row)
    pairs = []
    i, j = len(a) - 1, len(b) - 1
    while i >= 0 and j >= 0:
        if a[i] == b[j]:
            pairs.append((i, j))
            i, j = i - 1, j - 1
        elif rows[j + 1] >> i & 1:
            i -= 1
        else:
            j -= 1
    return pairs[::-1]


def _landmarks(a: Sequence[str], b: Sequence[str]) -> list[tuple[int, int]]:
    """Items that occur once on each side, which cut a large search into small ones."""
    from patiencediff import unique_lcs

    return list(unique_lcs(a, b))


def _slide(old: Sequence[str], new: Sequence[str], found: list[Edit]) -> list[Edit]:
    """Join each insertion or deletion to a neighbouring edit, or else move it down."""
    slid: list[Edit] = []
    for index, edit in enumerate(found):
        start, end, new_start, new_end = edit
        floor = slid[-1].end if slid else 0
        if start == end or new_start == new_end:
            items, low, high = (new, new_start, new_end) if start == end else (old, start, end)
            gap = start - floor
            if slid and items[low - gap : low] == items[high - gap : high]:
                shift = -gap
            else:
                room = (found[index + 1].start if index + 1 < len(found) else len(old)) - end
                shift = 0
                while shift < room and items[low + shift] == items[high + shift]:
                    shift += 1
            edit = Edit(start + shift, end + shift, new_start + shift, new_end + shift)
        if slid and edit.start == floor:
            slid[-1] = slid[-1]._replace(end=edit.end, new_end=edit.new_end)
        else:
            slid.append(edit)
    return slid
