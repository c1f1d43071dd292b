"""Find what became of each unit of the base, reworded or not."""

from itertools import pairwise

from mosaic_install.merge.diff import edits, untouched
from mosaic_install.merge.prose.units import Unit, likeness, words

_ALIKE = 0.5
_MAX_PAIRS = 10_000


def align(base: list[Unit], side: list[Unit]) -> dict[int, int]:
    """The place in `side` of each base unit that is still there, in order."""
    old, new = [unit.key for unit in base], [unit.key for unit in side]
    found = edits(old, new)
    places = untouched(found, len(old))
    # A unit whose exact text stands elsewhere has moved; it was not reworded.
    moved = {old[i] for i in range(len(old)) if i not in places}
    taken = set(places.values())
    moved &= {new[j] for j in range(len(new)) if j not in taken}
    for start, end, new_start, new_end in found:
        gone = [i for i in range(start, end) if old[i] not in moved]
        come = [j for j in range(new_start, new_end) if new[j] not in moved]
        for i, j in _reworded([base[i] for i in gone], [side[j] for j in come]):
            places[gone[i]] = come[j]
    return dict(sorted(places.items()))


def _reworded(gone: list[Unit], come: list[Unit]) -> list[tuple[int, int]]:
    """Pair the units that resemble each other, and then any that stand in each other's place."""
    if len(gone) == len(come) == 1 and gone[0].shape == come[0].shape:
        return [(0, 0)]  # alike or not
    pairs = []
    last_i = last_j = 0
    for i, j in (*_most_alike(gone, come), (len(gone), len(come))):
        old, new = gone[last_i:i], come[last_j:j]
        # A new title over new text is another section, and not the old one renamed.
        nests = any(a.depth < b.depth for a, b in pairwise(old) if a.role != "line")
        if not nests and [unit.shape for unit in old] == [unit.shape for unit in new]:
            pairs += list(zip(range(last_i, i), range(last_j, j), strict=True))
        pairs.append((i, j))
        last_i, last_j = i + 1, j + 1
    return pairs[:-1]


def _most_alike(gone: list[Unit], come: list[Unit]) -> list[tuple[int, int]]:
    """The pairs, in order, that have the greatest likeness in sum."""
    if not 0 < len(gone) * len(come) <= _MAX_PAIRS:
        return []
    candidates = [(unit.role, words(unit)) for unit in come]
    best = [[0.0] * (len(come) + 1)]
    for unit in gone:
        own, above, row = words(unit), best[-1], [0.0]
        for j, (role, other) in enumerate(candidates):
            most = max(row[j], above[j + 1])
            if role == unit.role and (score := likeness(own, other)) >= _ALIKE:
                most = max(most, above[j] + score)
            row.append(most)
        best.append(row)
    pairs = []
    i, j = len(gone), len(come)
    while i and j:
        if best[i][j] == best[i][j - 1]:
            j -= 1
        elif best[i][j] == best[i - 1][j]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]
