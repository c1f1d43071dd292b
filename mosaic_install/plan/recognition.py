"""Which release a home holds, by the vote of its unedited files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mosaic_install.release.release import Shipped


class Vote(NamedTuple):
    release: int | None
    """Its place among the known releases, oldest first."""
    sure: bool
    matched: int


def vote(matching: Mapping[str, set[int]], releases: Sequence[Mapping[str, Shipped]]) -> Vote:
    """`matching` gives, for each live file, the releases that shipped exactly its text."""
    counts = Counter(index for indexes in matching.values() for index in indexes)
    if not counts:
        return Vote(None, False, 0)
    best = max(counts, key=lambda index: (counts[index], -len(releases[index]), -index))
    shipped = [path for path, file in releases[best].items() if file.rule.owner != "user"]
    dissent = any(indexes and best not in indexes for indexes in matching.values())
    return Vote(best, not dissent and 4 * counts[best] >= 3 * len(shipped), counts[best])
