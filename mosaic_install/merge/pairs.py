"""Which entry of one side is which entry of the base, and the names that follow from that."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

Pairs = dict[int, int]
"""For an index in a side, the index in the base."""

_MOST_COMPARISONS = 400


def sole_matches(gone: list[int], come: list[int], matches: Callable[[int, int], bool]) -> Pairs:
    """The entries that match each other and nothing else. Among very many, none are sought."""
    if len(gone) * len(come) > _MOST_COMPARISONS:
        return {}
    found = [(i, j) for i in gone for j in come if matches(i, j)]
    old, now = Counter(i for i, _ in found), Counter(j for _, j in found)
    return {j: i for i, j in found if old[i] == now[j] == 1}


def unpaired_runs(pairs: Pairs, in_base: int, in_side: int) -> list[tuple[list[int], list[int]]]:
    """The base's and the side's unpaired entries below each pair, where both have some."""
    gone, come = _runs(in_base, {i: i for i in pairs.values()}), _runs(in_side, pairs)
    return [(run, come[above]) for above, run in gone.items() if above in come]


def _runs(size: int, pairs: Pairs) -> dict[int, list[int]]:
    runs = defaultdict(list)
    above = -1
    for index in range(size):
        if index in pairs:
            above = pairs[index]
        else:
            runs[above].append(index)
    return runs


def numbered(labels: Iterable[str]) -> list[str]:
    """The labels, made unique."""
    seen: Counter[str] = Counter()
    found = []
    for label in labels:
        found.append(f"{label}\0{seen[label]}" if seen[label] else label)
        seen[label] += 1
    return found


def side_names(labels: list[str], pairs: Pairs, base_names: list[str]) -> list[str]:
    """A paired entry has the base's name. A new one has its label, on either side."""
    taken = set(base_names)
    unpaired = (label for index, label in enumerate(labels) if index not in pairs)
    fresh = iter(numbered(f"\0{label}" if label in taken else label for label in unpaired))
    return [base_names[pairs[j]] if j in pairs else next(fresh) for j in range(len(labels))]
