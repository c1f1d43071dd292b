"""Which release a home holds, by the vote of its unedited files.

A release is known here by its place among the known ones, oldest first.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Literal, NamedTuple

_FIRM = 5
"""So many files that tell two releases apart, all on one side, leave no room for one between."""
_HANDFUL = 4
"""So many edited files are usual, however small the framework."""

Older = Literal["no", "perhaps", "likely"]


class Recognition(NamedTuple):
    best: int
    rivals: frozenset[int]
    """The releases that the unedited files do not rule out. `best` is one of them."""
    suspects: frozenset[int] = frozenset()
    """Neighbours of `best`, where an unknown release may lie between the two."""
    gap: frozenset[int] = frozenset()
    """The releases on either side, when the home seems to hold one that is not known."""
    older: Older = "no"
    """Whether the home may be older than every known release."""
    has_predecessor: bool = False
    """Whether the source has something older than `best`, even if it is not among the releases."""

    @property
    def oldest(self) -> int:
        """The oldest release that the home may hold. Its upgrade starts from there."""
        return min(self.gap, default=self.best)

    @property
    def sure(self) -> bool:
        return len(self.rivals) == 1 and not self.gap and self.older == "no"


def stated(release: int) -> Recognition:
    return Recognition(release, frozenset({release}))


def recognise(
    matches: Iterable[frozenset[int]],
    unmatched: Callable[[int], int],
    shipped: Sequence[Collection[str]],
    distance: Callable[[int], int],
) -> Recognition:
    """`matches` gives, for each unedited file, the releases that shipped just its text.

    `unmatched` counts a release's files that the home has changed or lacks, and `distance`, which
    breaks ties, counts the lines.
    """
    ballots = Counter(matches)
    releases = range(len(shipped))

    def votes(favour: int, against: int) -> int:
        return sum(n for match, n in ballots.items() if favour in match and against not in match)

    scores = [sum(n for match, n in ballots.items() if release in match) for release in releases]
    tied = [release for release in releases if scores[release] == max(scores)]
    best = min(tied, key=distance) if len(tied) > 1 else tied[0]

    # A stray file or two, copied in by hand, does not make a rival.
    rivals = frozenset(other for other in releases if 10 * votes(other, best) >= votes(best, other))
    dissenting = [other for other in rivals if votes(other, best)]
    before = max((other for other in dissenting if other < best), default=None)
    after = min((other for other in dissenting if other > best), default=None)
    gap = {side for side in (before, after) if side is not None}

    # Where much differs, not all of it need be the user's work.
    changed = unmatched(best)
    much_differs = changed > len(shipped[best]) // 4 + 1
    far_off = much_differs and changed > _HANDFUL
    previous, following = min(rivals) - 1, max(rivals) + 1
    suspects = {previous, following}.intersection(releases) if much_differs else set()
    if previous >= 0 and (votes(previous, best) or votes(best, previous) < _FIRM):
        suspects.add(previous)
        if far_off and not gap:
            gap.add(previous)

    older: Older = "no"
    if previous < 0 and not gap and (much_differs or len(rivals) == len(releases)):
        older = "likely" if far_off else "perhaps"
    sides = frozenset({best, *gap} if gap else ())
    return Recognition(best, rivals, frozenset(suspects), sides, older)
