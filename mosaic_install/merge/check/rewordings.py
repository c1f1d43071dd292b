"""Statements that both sides changed: one moved, reworded or removed what the other did."""

from collections import Counter, defaultdict

from mosaic_install.merge.check.fault import Address, Fault, Placed

_MOST_INCLUDED = 30  # statements, since they are compared each with each


def follow_moves(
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


def revived(*versions: Counter[Placed]) -> set[Fault]:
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
    counts = Counter(word for _, text in base.elements() for word in text.split())
    marks = {word: text for text in removed for word in text.split() if counts[word] == 1}
    return {
        Fault("surplus", address, text)
        for address, text in other.keys() - base.keys() - remover.keys()
        if result[address, text]
        and text not in known
        and any(_share_words(old, text) for old in {marks[w] for w in text.split() if w in marks})
    }


def drop_included(*versions: Counter[Placed]) -> None:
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
