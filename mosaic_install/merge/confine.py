"""Turn the edits that make a merge fail its check into conflicts, and keep all the others."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, count
from typing import NamedTuple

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
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.formats import Format
from mosaic_install.text.statements import Statement, statements
from mosaic_install.text.statements.statement import IN_FRONT_MATTER

# The search checks the file again and again. Past either limit it blames whole groups.
_MOST_CHECKS = 75
_MOST_READ = 5_000_000  # characters
_MOST_ROUNDS = 6  # taking an edit back can bring another fault to light

_Name = str | tuple[str, ...]
"""A container by its name, or a statement by the name of its container and its text."""


class _Version(NamedTuple):
    """The base, mine or new, as its stretches and as its statements."""

    texts: list[str]
    starts: list[int]
    """The first line of each stretch, and then the line after the last."""
    statements: list[Statement]


def confined(
    base: str, mine: str, new: str, pieces: list[Piece], found: set[Fault], form: Format
) -> list[Piece]:
    """`pieces`, with a conflict in place of each edit that has a part in a fault."""
    stretches = cut_into_stretches(base, mine, new, pieces)
    search = _Search(stretches, form)
    # A change that both sides made cannot be a conflict.
    edited = [i for i, s in enumerate(stretches) if not s.mine == s.new == joined(s.merged)]
    versions = [
        _version(list(texts), form) for texts in zip(*(s[:3] for s in stretches), strict=True)
    ]
    said = _said(versions, edited)
    indivisible = _indivisible(versions, edited, form)
    if form.kind == "markdown":
        indivisible += out_of_step(fences_and_comments(stretches), tag_depths(stretches))
    blamed: set[int] = set()
    rounds = count(1)
    while found:
        suspects = [index for index in edited if index not in blamed]
        if not suspects:
            return whole_lines([Clash(base, mine, new)])
        names = _names(found)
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


def _names(found: set[Fault]) -> set[_Name]:
    """The faulty statements, and each container that one of them has entered or left."""
    addresses = defaultdict(list)
    for fault in found:
        addresses[fault.text].append(set(fault.address))
    names: set[_Name] = {(*fault.address[-1:], fault.text) for fault in found}
    for places in addresses.values():
        names |= set.union(*places) - set.intersection(*places)
    return names


def _version(texts: list[str], form: Format) -> _Version:
    starts = [0, *accumulate(text.count("\n") for text in texts)]
    return _Version(texts, starts, statements("".join(texts), form) or [])


def _indivisible(versions: list[_Version], edited: list[int], form: Format) -> list[range]:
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


def _extents(version: _Version, form: Format) -> dict[Address, tuple[int, int]]:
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


def _said(versions: list[_Version], edited: list[int]) -> dict[int, set[_Name]]:
    """For each edited stretch, its lines, the statements that they are in, and what those open."""
    said: dict[int, set[_Name]] = {index: set() for index in edited}
    for texts, starts, found in versions:
        lines = [statement.line for statement in found]
        for index in edited:
            said[index].update((line.strip(),) for line in split_lines(texts[index]))
            if texts[index]:
                paragraph = lines[max(0, bisect_right(lines, starts[index]) - 1)] if lines else 0
                within = found[
                    bisect_left(lines, paragraph) : bisect_left(lines, starts[index + 1])
                ]
                said[index].update(
                    name for s in within for name in ((*s.address[-1:], s.text), s.opens)
                )
    return said


def _together(stretches: Sequence[Stretch]) -> Stretch:
    return Stretch(
        "".join(stretch.base for stretch in stretches),
        "".join(stretch.mine for stretch in stretches),
        "".join(stretch.new for stretch in stretches),
        [piece for stretch in stretches for piece in stretch.merged],
    )
