"""Match a merge's faults to its stretches, by what both name."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

from mosaic_install.merge.check import Fault
from mosaic_install.merge.stretches import Stretch
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.formats import Format
from mosaic_install.text.statements import Statement, statements

_Name = str | tuple[str, ...]
"""A container by its name, or a statement by the name of its container and its text."""


class Version(NamedTuple):
    """The base, mine or new, as its stretches and as its statements."""

    texts: list[str]
    starts: list[int]
    """The first line of each stretch, and then the line after the last."""
    statements: list[Statement]


def names_at_fault(found: set[Fault]) -> set[_Name]:
    """The faulty statements, and each container that one of them has entered or left."""
    addresses = defaultdict(list)
    for fault in found:
        addresses[fault.text].append(set(fault.address))
    names: set[_Name] = {(*fault.address[-1:], fault.text) for fault in found}
    for places in addresses.values():
        names |= set.union(*places) - set.intersection(*places)
    return names


def versions_of(stretches: list[Stretch], form: Format) -> list[Version]:
    sides = zip(*(stretch[:3] for stretch in stretches), strict=True)
    return [_version(list(texts), form) for texts in sides]


def _version(texts: list[str], form: Format) -> Version:
    starts = [0, *accumulate(text.count("\n") for text in texts)]
    return Version(texts, starts, statements("".join(texts), form) or [])


def names_by_stretch(versions: list[Version], edited: list[int]) -> dict[int, set[_Name]]:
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
