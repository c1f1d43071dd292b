"""Count each statement in the four versions, and find those that the result has wrong."""

from collections import Counter, defaultdict
from itertools import groupby
from typing import Literal, NamedTuple

from mosaic_install.merge.check.containers import Address, base_addresses
from mosaic_install.text.statements import Statement

Placed = tuple[Address, str]
"""A statement's text, with the address that its container had in the base."""


class Fault(NamedTuple):
    kind: Literal["missing", "surplus", "unreadable"]
    text: str
    """A statement that is displaced is missing at one address, and surplus at another."""


def miscounted(*versions: list[Statement], by_key: bool = False) -> set[Fault]:
    """The faults of the last of four versions: the base, mine, new and the result."""
    placed = []
    for version in versions:
        known_as = base_addresses(versions[0], version)
        placed.append([(known_as[statement.address], statement.text) for statement in version])
    base, mine, new, result = map(Counter, placed)
    code = {s.text for version in versions[:3] for s in version if s.kind == "code"}
    # Under a new heading or lead-in, a reworded sentence says something that nobody wrote.
    places = {address for address, _ in (result if by_key else base)}
    for mover, other in ((mine, new), (new, mine)):
        _follow_moves(base, mover, other, result, code, places)
    added_twice = _added_twice(placed[1], base, new) | _added_twice(placed[2], base, mine)
    found = set()
    for key in {key for side in (base, mine, new) for key, _ in side.items() ^ result.items()}:
        may_repeat = key[1] in code and key not in added_twice
        least, most = _expected(base[key], mine[key], new[key], may_repeat)
        if not least <= result[key] <= most:
            found.add(Fault("missing" if result[key] < least else "surplus", key[1]))
    return found


def both_removed_something(
    base: list[Statement], mine: list[Statement], new: list[Statement]
) -> bool:
    old, ours, theirs = (Counter(s[:2] for s in version) for version in (base, mine, new))
    return any(ours[key] < count > theirs[key] for key, count in old.items())


def _expected(base: int, mine: int, new: int, may_repeat: bool) -> tuple[int, int]:
    """The fewest and the most copies that a result may have, given those of each version."""
    with_both_changes = max(0, mine + new - base)
    fewer, more = sorted((mine, new))
    if fewer >= base:
        return more, with_both_changes if may_repeat else more
    if may_repeat and fewer and base > 1:
        return with_both_changes, more  # both may have removed one copy, and one added another
    return with_both_changes, max(with_both_changes, fewer)


def _added_twice(side: list[Placed], base: Counter[Placed], other: Counter[Placed]) -> set[Placed]:
    """Runs of new lines that the other side added too, and not as part of different additions."""
    runs = (list(run) for is_old, run in groupby(side, base.__contains__) if not is_old)
    found = [key for run in runs if all(key in other for key in run) for key in run]
    return {key for key in found if other[key] == 1}


def _follow_moves(
    base: Counter[Placed],
    mover: Counter[Placed],
    other: Counter[Placed],
    result: Counter[Placed],
    code: set[str],
    places: set[Address],
) -> None:
    """Where one side moved a statement that the other removed or reworded, expect that there too.

    This changes the counts of both sides. A rewording follows only to one of `places`.
    """
    removed_by_both = (base - mover) & (base - other)
    if not removed_by_both:
        return
    arrived, written = defaultdict(list), defaultdict(list)
    for address, text in (mover - base).elements():
        arrived[text].append(address)
    for address, text in (other - base).elements():
        written[address].append(text)
    moved_by_other = {text for texts in written.values() for text in texts}
    copies = Counter(text for _, text in base.elements())
    for origin, text in removed_by_both.elements():
        if not arrived[text] or text in moved_by_other:
            continue
        target = arrived[text].pop()
        if text in code and copies[text] > 1 and result[target, text] >= mover[target, text]:
            continue  # another line that reads the same
        mover[target, text] -= 1
        if target not in places:
            continue
        for wording in written[origin]:
            if result[target, wording] > other[target, wording] and _share_words(text, wording):
                written[origin].remove(wording)
                other[origin, wording] -= 1
                other[target, wording] += 1
                break


def _share_words(one: str, other: str) -> bool:
    """Whether half of the words of the shorter text are in the longer."""
    fewer, more = sorted((set(one.split()), set(other.split())), key=len)
    return 2 * len(fewer & more) >= len(fewer)
