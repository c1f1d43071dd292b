"""Statements that both sides changed: one moved, reworded or removed what the other did."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from mosaic_install.merge.check.fault import Address, Fault, Placed

_MOST_INCLUDED = 30  # statements, since they are compared each with each
_MOST_COMPARISONS = 2_000


def expect_where_moved(
    base: Counter[Placed],
    mover: Counter[Placed],
    other: Counter[Placed],
    result: Counter[Placed],
    commonplace: set[str],
    places: set[Address],
) -> None:
    """Where one side moved a statement that the other removed or reworded, expect that there too.

    This changes the counts of both sides. A rewording follows only to one of `places`.
    """
    lessened = [(key, n) for key, n in base.items() if mover.get(key, 0) < n]
    removed_by_both = +Counter({key: n - max(mover[key], other[key]) for key, n in lessened})
    if not removed_by_both:
        return
    wanted = {text for _, text in removed_by_both}
    if not any(key[1] in wanted and n > base[key] for key, n in mover.items()):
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
        is_repeated = text in commonplace and copies[text] > 1
        if is_repeated and result[target, text] >= mover[target, text]:
            continue  # another line that reads the same
        mover[target, text] -= 1
        if target not in places:
            continue
        for wording in written[origin]:
            if result[target, wording] > other[target, wording] and share_words(text, wording):
                written[origin].remove(wording)
                other[origin, wording] -= 1
                other[target, wording] += 1
                break


def revived(
    base: Counter[Placed], remover: Counter[Placed], other: Counter[Placed], result: Counter[Placed]
) -> set[Fault]:
    """Rewordings by one side of what the other removed, and put nothing in place of.

    A word that the base has just once marks its statement, wherever that has gone.
    """
    known = {text for _, text in base}
    rewritten = {address for address, text in remover if text not in known}
    gone = known - {text for side in (remover, other) for _, text in side}
    removed = [text for address, text in base if text in gone and address not in rewritten]
    if not removed:
        return set()
    counts = Counter(word for _, text in base.elements() for word in text.split())
    marks = {word: text for text in removed for word in text.split() if counts[word] == 1}
    return {
        Fault("surplus", address, text)
        for address, text in other.keys() - base.keys() - remover.keys()
        if result[address, text]
        and text not in known
        and any(share_words(old, text) for old in {marks[w] for w in text.split() if w in marks})
    }


def drop_included(
    base: Counter[Placed], mine: Counter[Placed], new: Counter[Placed], result: Counter[Placed]
) -> None:
    """Expect no statement of the release's that the user reworded in the same way, and further.

    If the user renamed its container, their statement may stand under any name of their own.
    """
    lacking = [key for key in new if key not in base and key not in result]
    if not 0 < len(lacking) <= _MOST_INCLUDED:
        return
    replaced = _by_address(key for key in base if key not in mine and key not in new)
    own = _by_address(key for key in mine if key not in base and key in result)
    old_places, our_places = ({address for address, _ in side} for side in (base, mine))
    renamed = [text for address in own.keys() - old_places for text in own[address]]
    for address, text in lacking:
        olds, owns = replaced[address], own[address] if address in our_places else renamed
        if len(olds) * len(owns) > _MOST_COMPARISONS:
            continue
        olds = [old for old in olds if share_words(old, text)]
        owns = [further for further in owns if olds and share_words(further, text)]
        if any(_includes(old, further, text) for old in olds for further in owns):
            del new[address, text]


def _by_address(keys: Iterable[Placed]) -> dict[Address, list[str]]:
    found = defaultdict(list)
    for address, text in keys:
        found[address].append(text)
    return found


def _includes(old: str, further: str, reworded: str) -> bool:
    """Whether `further` has made every change of words from `old` that `reworded` has."""
    before, most, some = (Counter(text.split()) for text in (old, further, reworded))
    return some != before and some - before <= most - before and before - some <= before - most


def share_words(one: str, other: str) -> bool:
    """Whether half of the words of two texts are in both."""
    own, others = set(one.split()), set(other.split())
    return 4 * len(own & others) >= len(own) + len(others)
