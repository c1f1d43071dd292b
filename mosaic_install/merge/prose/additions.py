"""Combine what both sides added in one place, if it can stand together."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from mosaic_install.merge.diff import kept
from mosaic_install.merge.prose.units import Unit, likeness, unpunctuated, words
from mosaic_install.text.statements.lines import one_includes_the_other

_TWINS = 0.75  # items and rows often follow one pattern, so they may be this alike
_RELATED = 0.5
_MAX_PAIRS = 10_000
_OPENING = re.compile(r"^[ #|>*+-]*(?:1\. )?[.)* ]*")
# Code that leads into the next line, ends a block or goes on from the one above.
_BOUND = re.compile(
    r"""[:\\]\Z|^\s*(?:return|exit|raise|else|elif|except|finally|"[^"]*": .*[^,]$)""", re.M
)
_SUBJECT = re.compile(r"(?:step |rule |phase )?\d[\d.]*[.):]? |[^|]*\||[^:*]{1,40}(?:: |:?\*\*)")


class Added(NamedTuple):
    unit: Unit
    places: dict[int, int]  # its place in each version that has it


class Around(NamedTuple):
    """The units on either side of a place."""

    above: Unit | None
    below: Unit | None
    nearby: Sequence[Unit] = ()  # those two, and a few more on each side


def combined(
    mine: list[Added], new: list[Added], around: Around, replacing: bool
) -> list[Added] | None:
    """Both runs, with what they share given once. None if they are two tries at one thing.

    Runs that are `replacing` the same text combine only where one has all that the other has.
    """
    shared = kept(*([unpunctuated(added.unit) for added in run] for run in (mine, new)))
    if not replacing and _are_apart(mine, new, shared):
        shared = {}
    if replacing and len(shared) < min(len(mine), len(new)):
        return None
    shares_code = bool(shared) and mine[0].unit.role == "line"
    if shares_code and not one_includes_the_other(_text(mine), _text(new)):
        return None  # what they share, such as `fi`, may be a part of two different things
    result: list[Added] = []
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *shared.items(), (len(mine), len(new))]):
        ours, theirs = mine[i + 1 : next_i], new[j + 1 : next_j]
        if ours and theirs:
            if shared and not {ours[0].unit.role, theirs[0].unit.role} <= {"item", "row"}:
                return None
            if next_i < len(mine) and mine[next_i].unit.depth > ours[0].unit.depth:
                return None  # what they share is a part of each
            if not (both := _in_order(ours, theirs, around)):
                return None
            result += both
        else:
            result += ours + theirs
        if next_i < len(mine):
            result.append(Added(mine[next_i].unit, mine[next_i].places | new[next_j].places))
    taken = set(shared.values())
    ours = [added for i, added in enumerate(mine) if i not in shared]
    theirs = [added for j, added in enumerate(new) if j not in taken]
    # Runs with a part in common have one origin, so a slight likeness is already suspect.
    return None if shared and _overlap(ours, theirs, around, _RELATED) else result


def _text(run: list[Added]) -> str:
    return "".join(added.unit.text for added in run)


def _are_apart(mine: list[Added], new: list[Added], shared: dict[int, int]) -> bool:
    """Whether two runs are different sections, with no more in common than a rule or subheading."""
    ours, theirs = _outermost(mine), _outermost(new)
    if any(unit.role != "heading" for unit in (*ours, *theirs)):
        return False
    common = [mine[i].unit for i in shared]
    return all(u not in ours and (u.role == "heading" or not words(u)) for u in common)


def disputed(own: list[Unit], other: list[Unit]) -> range:
    """The part of a run that is about the same as something in the other. Empty if none is."""
    if not own or len(own) * len(other) > _MAX_PAIRS:
        return range(0)
    starts = [0]
    for index, unit in enumerate(own[1:], 1):
        if unit.depth <= own[starts[-1]].depth:
            starts.append(index)
    others = [Added(unit, {}) for unit in other]
    found = [
        (start, end)
        for start, end in pairwise([*starts, len(own)])
        if _overlap([Added(own[start], {})], others, Around(None, None), _RELATED)
    ]
    return range(found[0][0], found[-1][1]) if found else range(0)


def _in_order(mine: list[Added], new: list[Added], around: Around) -> list[Added] | None:
    """What belongs to the text above goes before what opens something new; else the user's."""
    first, second = sorted((mine, new), key=lambda run: (-run[0].unit.depth, _rank(run, around)))
    if any(added.unit.depth < second[0].unit.depth for added in first):
        return None
    return first + second if stand_together(first, second, around) else None


def stand_together(first: list[Added], second: list[Added], around: Around) -> bool:
    """Whether two runs are separate things that may follow each other."""
    a, b = first[0].unit, second[0].unit
    siblings = a.shape == b.shape and a.role != "code"
    ordered = a.role != b.role and _rank(first, around) < _rank(second, around)
    if a.depth == b.depth and not (siblings or ordered):
        return False
    if a.role == "line" and not (_is_whole(first) and _is_whole(second)):
        return False
    return not _overlap(first, second, around, _RELATED if a.role == "paragraph" else _TWINS)


def _rank(run: list[Added], around: Around) -> int:
    """More of a list stays with that list, and a paragraph must not seem to introduce the rest."""
    roles = {unit.role for unit in _outermost(run)}
    for rank, neighbour in ((0, around.above), (3, around.below)):
        if neighbour and neighbour.role in ("item", "row") and roles == {neighbour.role}:
            return rank
    return 2 if run[0].unit.role == "paragraph" else 1


def _is_whole(run: list[Added]) -> bool:
    """Whether lines of code close what they open, and can have more lines follow them."""
    text = "".join(added.unit.text for added in run).rstrip()
    return (
        all(text.count(left) == text.count(right) for left, right in ("()", "[]", "{}"))
        and all(added.unit.depth >= run[0].unit.depth for added in run)
        and not _BOUND.search(text)
    )


def _overlap(mine: list[Added], new: list[Added], around: Around, limit: float) -> bool:
    """Whether two runs say something about the same thing."""
    ours, theirs = _outermost(mine), _outermost(new)
    subjects = set(map(_subject, ours)).intersection(map(_subject, theirs))
    if (subjects and subjects - _labels(around)) or len(ours) * len(theirs) > _MAX_PAIRS:
        return True
    patterns = [words(unit) for unit in (around.above, around.below) if unit]
    others = list(map(words, theirs))
    return any(_twins(a, b, patterns, limit) for a in map(words, ours) for b in others)


def _labels(around: Around) -> set[str]:
    """What looks like a subject, but already opens several items here, as `Fixed:` may."""
    counts = Counter(_subject(unit) for unit in around.nearby if unit.role in ("item", "row"))
    return {label for label, count in counts.items() if count > 1 and label.isalpha()}


def _twins(
    a: frozenset[str], b: frozenset[str], patterns: list[frozenset[str]], limit: float
) -> bool:
    """One is the other and more, or they are alike and not merely by a neighbour's pattern."""
    follow = a - b and b - a and any(a & b <= known and not known & (a ^ b) for known in patterns)
    says_more = min(len(a), len(b)) > 1 and (a <= b or b <= a)
    return says_more or (likeness(a, b) > limit and not follow)


def _outermost(run: list[Added]) -> list[Unit]:
    """The units that do not belong to another of the run."""
    found: list[Unit] = []
    for unit, _ in run:
        if not found or unit.depth <= found[-1].depth:
            found.append(unit)
    return found


def _subject(unit: Unit) -> str:
    """What a unit is about: its number, its first cell, the term it defines, or else all of it."""
    if unit.role == "line":
        return re.split(r"[=:(]", unit.key)[0].strip()
    text = _OPENING.sub("", unit.key.lower())
    lead = _SUBJECT.match(text)
    return " ".join(re.findall(r"\w+", lead[0] if lead else text))
