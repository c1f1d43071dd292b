"""Count each statement in the four versions, and find those that the result has wrong."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from mosaic_install.merge.check.containers import Address, base_addresses, containers
from mosaic_install.text.statements import Statement

_MOST_INCLUDED = 30

Placed = tuple[Address, str]
"""A statement's text, with the address that its container had in the base."""


class Fault(NamedTuple):
    kind: Literal["missing", "surplus", "unreadable", "ineffective"]
    address: Address
    text: str
    """A statement that is displaced is missing at one address, and surplus at another."""


def miscounted(*versions: list[Statement], by_key: bool = False) -> set[Fault]:
    """The faults of the last of four versions: the base, mine, new and the result."""
    placed = []
    outlines = list(map(containers, versions))
    for version, outline in zip(versions, outlines, strict=True):
        known_as = base_addresses(outlines[0], outline, by_key)
        placed.append([(known_as[statement.address], statement.text) for statement in version])
    base, mine, new, result = map(Counter, placed)
    code = {s.text for version in versions[:3] for s in version if s.kind == "code"}
    # Under a new heading or lead-in, a reworded sentence says something that nobody wrote.
    places = {address for address, _ in (result if by_key else base)}
    for mover, other in ((mine, new), (new, mine)):
        _follow_moves(base, mover, other, result, code, places)
    _drop_included(base, mine, new, result)
    found = _revived(base, mine, new, result) | _revived(base, new, mine, result)
    added_twice = _added_twice(placed[1], base, new) | _added_twice(placed[2], base, mine)
    for key in {key for side in (base, mine, new) for key, _ in side.items() ^ result.items()}:
        may_repeat = key[1] in code and key not in added_twice
        least, most = _expected(base[key], mine[key], new[key], may_repeat)
        if not least <= result[key] <= most:
            found.add(Fault("missing" if result[key] < least else "surplus", *key))
    return found


def doubled_lines(*texts: str) -> set[Fault]:
    """Lines that both sides added to a section, whatever sentence each is part of there."""
    lines = [[((), line) for line in map(str.strip, text.split("\n")) if line] for text in texts]
    base, mine, new, result = map(Counter[Placed], lines)
    return {
        Fault("surplus", *key)
        for key in _added_twice(lines[1], base, new) | _added_twice(lines[2], base, mine)
        if result[key] > max(mine[key], new[key]) and any(map(str.isalpha, key[1]))
    }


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


def _added_twice(
    side: Sequence[Placed], base: Counter[Placed], other: Counter[Placed]
) -> set[Placed]:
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
    touched = base.items() - mover.items() - other.items()
    removed_by_both = +Counter({key: n - max(mover[key], other[key]) for key, n in touched})
    if not removed_by_both:
        return
    wanted = {text for _, text in removed_by_both}
    if not any(key[1] in wanted for key, _ in mover.items() - base.items()):
        return
    arrived, written = defaultdict(list), defaultdict(list)
    for address, text in (mover - base).elements():
        arrived[text].append(address)
    for address, text in (other - base).elements():
        written[address].append(text)
    moved_by_other = {text for texts in written.values() for text in texts}
    copies = Counter(text for _, text in base.elements())
    for origin, text in sorted(removed_by_both.elements()):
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


def _revived(*versions: Counter[Placed]) -> set[Fault]:
    """Rewordings by one side of what the other removed, and put nothing in place of.

    A word that the base has just once marks its statement, wherever that has gone.
    """
    base, remover, other, result = versions
    known = {text for _, text in base}
    rewritten = {address for address, text in remover if text not in known}
    kept = {text for side in (remover, other) for _, text in side}
    removed = [text for address, text in base if text not in kept and address not in rewritten]
    if not removed:
        return set()
    counts = Counter(" ".join(text for _, text in base.elements()).split())
    marks = {word: text for text in removed for word in text.split() if counts[word] == 1}
    return {
        Fault("surplus", address, text)
        for address, text in other.keys() - base.keys() - remover.keys()
        if result[address, text]
        and text not in known
        and any(_share_words(old, text) for old in {marks[w] for w in text.split() if w in marks})
    }


def _drop_included(*versions: Counter[Placed]) -> None:
    """Expect no statement of the release's that the user reworded in the same way, and further."""
    base, mine, new, result = versions
    lacking = [key for key in new if key not in base and key not in result]
    if not 0 < len(lacking) <= _MOST_INCLUDED:
        return
    replaced = [key for key in base if key not in mine and key not in new]
    own = [key for key in mine if key not in base and key in result]
    if max(len(replaced), len(own)) > _MOST_INCLUDED:
        return
    for address, text in lacking:
        olds, owns = ([t for place, t in keys if place == address] for keys in (replaced, own))
        if any(_includes(old, further, text) for old in olds for further in owns):
            del new[address, text]


def _includes(old: str, further: str, reworded: str) -> bool:
    """Whether `further` has made every change of words from `old` that `reworded` has."""
    if not _share_words(old, reworded) or not _share_words(reworded, further):
        return False
    before, most, some = (Counter(text.split()) for text in (old, further, reworded))
    return some != before and some - before <= most - before and before - some <= before - most


def _share_words(one: str, other: str) -> bool:
    """Whether half of the words of two texts are in both."""
    own, others = set(one.split()), set(other.split())
    return 4 * len(own & others) >= len(own) + len(others)
