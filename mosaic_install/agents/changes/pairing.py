"""Which rule before a run is which rule after it."""

import re
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import NamedTuple

from mosaic_install.agents.changes.in_force import LEGACY
from mosaic_install.agents.changes.rules import Rule
from mosaic_install.home.checklist import UNREVIEWED

_ALIKE = 0.5
"""The share of their words that two texts have in common, if one is a rewording of the other."""
_NEARBY = 30
"""How many rules under a heading are tried as the rewording, which keeps the cost linear."""

Pair = tuple[Rule, Rule]


class Difference(NamedTuple):
    leave: list[Rule]
    arrive: list[Rule]
    change: list[Pair]
    unreviewed: list[Rule]
    """Those that stay in force as they were, and now wait for review."""


def difference(before: Sequence[Rule], after: Sequence[Rule]) -> Difference:
    """Rules are paired by the surest sign first, so a rule that moved still finds its pair."""
    signs: tuple[Callable[[Rule], Hashable], ...] = (
        lambda rule: (rule.key, rule.under, rule.force, rule.path),
        lambda rule: (rule.key, rule.under, rule.force),
        lambda rule: (rule.key, rule.under, rule.force.on_demand, rule.path.rpartition("/")[2]),
        lambda rule: (rule.key, rule.under),
        lambda rule: rule.key,
        lambda rule: rule.id,
    )
    old, new, pairs = list(before), list(after), list[Pair]()
    for sign in signs:
        old, new = _pair(old, new, sign, pairs, lambda one, other: True)
    old, new = _pair(old, new, lambda rule: rule.under, pairs, _is_reworded)
    unreviewed = [
        now
        for was, now in pairs
        if _stays(was, now) and now.force.authority == UNREVIEWED != was.force.authority
    ]
    return Difference(old, new, [pair for pair in pairs if not _stays(*pair)], unreviewed)


def _pair(
    old: list[Rule],
    new: list[Rule],
    sign: Callable[[Rule], Hashable],
    pairs: list[Pair],
    fits: Callable[[Rule, Rule], bool],
) -> tuple[list[Rule], list[Rule]]:
    """Add to `pairs` the rules that have one sign and fit each other. Returns the others."""
    waiting: dict[Hashable, deque[int]] = {}
    for index, rule in enumerate(new):
        waiting.setdefault(sign(rule), deque()).append(index)
    waiting.pop(None, None)
    left, taken = [], set()
    for rule in old:
        candidates = waiting.get(sign(rule), deque())
        found = next((i for i in islice(candidates, _NEARBY) if fits(rule, new[i])), None)
        if found is None:
            left.append(rule)
        else:
            candidates.remove(found)
            taken.add(found)
            pairs.append((rule, new[found]))
    return left, [rule for index, rule in enumerate(new) if index not in taken]


def _is_reworded(was: Rule, now: Rule) -> bool:
    if was.id and now.id:
        return False
    one, other = (set(re.findall(r"\w+", rule.key.lower())) for rule in (was, now))
    return len(one & other) >= _ALIKE * max(len(one), len(other))


def _stays(was: Rule, now: Rule) -> bool:
    """A legacy home ranks no file over another, so a rank that comes or goes is no change."""
    force = was.force
    if LEGACY in (was.force.authority, now.force.authority):
        force = force._replace(authority=now.force.authority)
    return (was.key, was.under, force) == (now.key, now.under, now.force)
