"""Turn the edits that make a merge fail its check into conflicts, and keep all the others."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import count

from mosaic_install.merge.check import Fault, merge_faults
from mosaic_install.merge.check.fault import Address
from mosaic_install.merge.pieces import Clash, Piece, joined, whole_lines
from mosaic_install.merge.prose.headed import from_their_headings
from mosaic_install.merge.stretches import (
    Stretch,
    cut_into_stretches,
    fences_and_comments,
    out_of_step,
    tag_depths,
    with_conflicts_at,
)
from mosaic_install.merge.suspects import Version, names_at_fault, names_by_stretch, versions_of
from mosaic_install.text.formats import Format
from mosaic_install.text.statements.statement import IN_FRONT_MATTER

# The search checks the file again and again. Past either limit it blames whole groups.
_MOST_CHECKS = 75
_MOST_READ = 5_000_000  # characters
_MOST_ROUNDS = 6  # taking an edit back can bring another fault to light


def confined(
    base: str, mine: str, new: str, pieces: list[Piece], found: set[Fault], form: Format
) -> list[Piece]:
    """`pieces`, with a conflict in place of each edit that has a part in a fault."""
    stretches = cut_into_stretches(base, mine, new, pieces)
    search = _Search(stretches, form)
    # A change that both sides made cannot be a conflict.
    edited = [i for i, s in enumerate(stretches) if not s.mine == s.new == joined(s.merged)]
    versions = versions_of(stretches, form)
    said = names_by_stretch(versions, edited)
    indivisible = _indivisible(versions, edited, form)
    if form.kind == "markdown":
        indivisible += out_of_step(fences_and_comments(stretches), tag_depths(stretches))
    blamed: set[int] = set()
    rounds = count(1)
    while found:
        suspects = [index for index in edited if index not in blamed]
        if not suspects:
            return whole_lines([Clash(base, mine, new)])
        names = names_at_fault(found)
        named = [index for index in suspects if names & said[index]]
        is_last_round = next(rounds) >= _MOST_ROUNDS
        blamed.update(
            suspects
            if is_last_round
            else named or search.causes(found, suspects, blamed) or suspects
        )
        for span in indivisible:
            if not blamed.isdisjoint(span):
                blamed.update(span)
        found = search.faults_without(blamed)
    result = with_conflicts_at(stretches, blamed)
    if form.kind == "markdown":
        result = from_their_headings(result, mine, new)
    return result if joined(result) is None else whole_lines([Clash(base, mine, new)])


class _Search:
    """Finds the cause of a fault that names no statement, by taking back half of the edits."""

    def __init__(self, stretches: list[Stretch], form: Format) -> None:
        self.stretches, self.form = stretches, form
        self.read = 0
        self.checked: dict[frozenset[int], set[Fault]] = {}

    def faults_without(self, withdrawn: set[int]) -> set[Fault]:
        key = frozenset(withdrawn)
        if key not in self.checked:
            self.checked[key] = self._check_without(withdrawn)
        return self.checked[key]

    def _check_without(self, withdrawn: set[int]) -> set[Fault]:
        rest = [
            Stretch(s.base, s.base, s.base, [s.base]) if index in withdrawn else s
            for index, s in enumerate(self.stretches)
        ]
        whole = _together(rest)
        self.read += max(len(whole.mine), len(whole.new))
        return merge_faults(*whole, self.form)

    def causes(self, found: set[Fault], suspects: list[int], blamed: set[int]) -> list[int]:
        """The suspects without which one of the faults would go."""
        if len(self.checked) > _MOST_CHECKS or self.read > _MOST_READ:
            return suspects
        if found <= self.faults_without(blamed.union(suspects)):
            return []
        if len(suspects) == 1:
            return suspects
        half = len(suspects) // 2
        halves = (suspects[:half], suspects[half:])
        return [i for part in halves for i in self.causes(found, part, blamed)] or suspects


def _indivisible(versions: list[Version], edited: list[int], form: Format) -> list[range]:
    """The stretches from the first to the last edit in each map or section that a version lacks.

    It may have been renamed. A conflict takes in all of those edits or none, or else picking a
    side would put the values meant for `production` under the name `staging`.
    """
    if not all(version.statements for version in versions):
        return []  # one does not parse, so nothing shows what it lacks
    extents = [_extents(version, form) for version in versions]
    in_all = set(extents[0]).intersection(*extents[1:])
    spans: list[range] = []
    for first, last in sorted(
        ends for each in extents for at, ends in each.items() if at not in in_all
    ):
        if inside := edited[bisect_left(edited, first) : bisect_right(edited, last)]:
            span = range(inside[0], inside[-1] + 1)
            if spans and span.start in spans[-1]:
                overlapped = spans.pop()
                span = range(overlapped.start, max(overlapped.stop, span.stop))
            spans.append(span)
    return spans


def _extents(version: Version, form: Format) -> dict[Address, tuple[int, int]]:
    """The first and the last stretch of each container that has a key."""
    _, starts, found = version
    extents: dict[Address, tuple[int, int]] = {}
    next_lines = [*(statement.line for statement in found), starts[-1]][1:]
    for statement, next_line in zip(found, next_lines, strict=True):
        if form.is_keyed or statement.address[:1] == (IN_FRONT_MATTER,):
            first = bisect_right(starts, statement.line) - 1
            last = max(first, bisect_right(starts, next_line - 1) - 1)
            if statement.opens:
                extents.setdefault((*statement.address, statement.opens), (first, last))
            for size in range(1, len(statement.address) + 1):
                if (outer := statement.address[:size]) in extents:
                    extents[outer] = extents[outer][0], last
    return extents


def _together(stretches: Sequence[Stretch]) -> Stretch:
    return Stretch(
        "".join(stretch.base for stretch in stretches),
        "".join(stretch.mine for stretch in stretches),
        "".join(stretch.new for stretch in stretches),
        [piece for stretch in stretches for piece in stretch.merged],
    )
