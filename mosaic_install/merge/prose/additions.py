"""Combine what both sides added in one place, if it can stand together."""

import re
from itertools import pairwise
from typing import NamedTuple

from mosaic_install.merge.diff import kept
from mosaic_install.merge.prose.numbering import BLANK_NUMBER
from mosaic_install.merge.prose.units import Unit, likeness, words

_TWINS = 0.75  # items and rows often follow one pattern, so they may be this alike
_RELATED = 0.5
_MAX_PAIRS = 10_000
_SUBJECT = re.compile(r"(?:step |rule |phase )?\d[\d.]*[.):]? |[^|]*\||[^:*]{1,40}(?:: |:?\*\*)")


class Added(NamedTuple):
    unit: Unit
    places: dict[int, int]  # its place in each version that has it


def combined(mine: list[Added], new: list[Added], replacing: bool) -> list[Added] | None:
    """Both runs, with what they share given once. None if they are two tries at one thing.

    Runs that are `replacing` the same text combine only where one has all that the other has.
    """
    shared = kept([added.unit.key for added in mine], [added.unit.key for added in new])
    if replacing and len(shared) < min(len(mine), len(new)):
        return None
    result: list[Added] = []
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *shared.items(), (len(mine), len(new))]):
        ours, theirs = mine[i + 1 : next_i], new[j + 1 : next_j]
        if ours and theirs:
            if not stand_together(ours, theirs):
                return None
            if shared and not {ours[0].unit.role, theirs[0].unit.role} <= {"item", "row"}:
                return None
        # What belongs to the text above goes before what opens something new.
        deeper = ours and theirs and theirs[0].unit.depth > ours[0].unit.depth
        first, second = (theirs, ours) if deeper else (ours, theirs)
        if second and any(added.unit.depth < second[0].unit.depth for added in first):
            return None
        result += first + second
        if next_i < len(mine):
            result.append(Added(mine[next_i].unit, mine[next_i].places | new[next_j].places))
    taken = set(shared.values())
    ours = [added for i, added in enumerate(mine) if i not in shared]
    theirs = [added for j, added in enumerate(new) if j not in taken]
    # Runs with a part in common have one origin, so a slight likeness is already suspect.
    return None if shared and _overlap(ours, theirs, _RELATED) else result


def stand_together(mine: list[Added], new: list[Added]) -> bool:
    """Whether two runs are separate things that may follow each other."""
    a, b = mine[0].unit, new[0].unit
    if a.depth == b.depth and (a.shape != b.shape or a.role == "code"):
        return False
    if a.role == "line" and not (_is_whole(mine) and _is_whole(new)):
        return False
    return not _overlap(mine, new, _RELATED if a.role == "paragraph" else _TWINS)


def _is_whole(run: list[Added]) -> bool:
    """Whether lines of code close what they open, and can have more lines follow them."""
    text = "".join(added.unit.text for added in run).rstrip()
    return (
        all(text.count(left) == text.count(right) for left, right in ("()", "[]", "{}"))
        and all(added.unit.depth >= run[0].unit.depth for added in run)
        and not re.search(r"""[:\\]$|^\s*(?:return|exit|raise|else|"[^"]*": .*[^,]$)""", text, re.M)
    )


def _overlap(mine: list[Added], new: list[Added], limit: float) -> bool:
    """Whether two runs say something about the same thing."""
    ours, theirs = _outermost(mine), _outermost(new)
    if len(ours) * len(theirs) > _MAX_PAIRS or set(map(_subject, ours)) & set(
        map(_subject, theirs)
    ):
        return True
    others = [words(unit) for unit in theirs]
    return any(likeness(own, other) > limit for own in map(words, ours) for other in others)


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
    text = (
        unit.key.lower()
        .lstrip(" #|>*+-")
        .removeprefix(BLANK_NUMBER)
        .removeprefix("1.")
        .lstrip(".)* ")
    )
    lead = _SUBJECT.match(text)
    return " ".join(re.findall(r"\w+", lead[0] if lead else text))
