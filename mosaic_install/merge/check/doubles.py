"""Find what both sides brought, in forms or places that a count takes for different things."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from mosaic_install.merge.check.fault import Fault, Placed
from mosaic_install.merge.check.lines import only_in

if TYPE_CHECKING:
    from mosaic_install.text.statements import Statement

_LABEL = r"\n {0,3}(\[[^\]\n]+\]):"


def added_twice(
    side: Sequence[Placed], base: Counter[Placed], other: Counter[Placed]
) -> set[Placed]:
    """Runs of new lines that the other side added too, and not as part of different additions."""
    runs = (list(run) for is_old, run in groupby(side, base.__contains__) if not is_old)
    found = [key for run in runs if all(key in other for key in run) for key in run]
    return {key for key in found if other[key] == 1}


def doubled_lines(*texts: str) -> set[Fault]:
    """Lines that both sides added to a text, whatever sentence each is part of there.

    `texts` are the base, mine, new and the result.
    """
    ours, theirs = ({line.strip() for line in only_in(side, texts[0])} for side in texts[1:3])
    if not any(ours & theirs):
        return set()
    lines = [[((), line) for line in map(str.strip, text.split("\n")) if line] for text in texts]
    base, mine, new, result = map(Counter[Placed], lines)
    return {
        Fault("surplus", *key)
        for key in added_twice(lines[1], base, new) | added_twice(lines[2], base, mine)
        if result[key] > max(mine[key], new[key]) and any(map(str.isalpha, key[1]))
    }


def doubled_labels(mine: str, new: str, result: str) -> set[Fault]:
    """Links and footnotes that the result defines twice. A label holds for the whole page."""
    if "]" not in result or "]:" not in result:
        return set()
    surplus = _labels(result) - (_labels(mine) | _labels(new))
    return {Fault("surplus", (), label) for label in surplus}


def _labels(text: str) -> Counter[str]:
    return Counter(map(str.casefold, re.findall(_LABEL, "\n" + text)))


def defined_twice(
    versions: Sequence[list["Statement"]], placed: list[list[Placed]], result: Counter[Placed]
) -> set[Fault]:
    """Different statements on one subject, such as `Editor:`, that each side brought to a place."""
    base, mine, new = (
        {(key[0], s.subject): key for s, key in zip(version, keys, strict=True) if s.subject}
        for version, keys in zip(versions[:3], placed, strict=False)
    )
    pairs = ({mine[subject], new[subject]} for subject in mine.keys() & new.keys() - base.keys())
    in_both = set(placed[1]).intersection(placed[2])
    return {
        Fault("surplus", *key)
        for pair in pairs
        if in_both.isdisjoint(pair) and all(result[key] for key in pair)
        for key in pair
    }


def moved_apart(
    base: Counter[Placed], mine: Counter[Placed], new: Counter[Placed], result: Counter[Placed]
) -> set[Fault]:
    """Statements that each side took to another place, and that the result has in both."""
    left = {text for _, text in base.keys() - mine.keys() - new.keys()}
    if not left:
        return set()
    ours, theirs = (
        {
            key[1]: key
            for key in side  # in order, so that every run names the same one of several copies
            if key[1] in left and key not in base and key not in other and result[key]
        }
        for side, other in ((mine, new), (new, mine))
    )
    return {
        Fault("surplus", *side[text])
        for text in ours.keys() & theirs.keys()
        for side in (ours, theirs)
    }
