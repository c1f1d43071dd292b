"""Where order decides: rules that match patterns, and steps."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

VERDICTS = ("allow", "ask", "deny", "ask_user", "prompt", "forbid", "block", "reject", "accept")
ORDERED_LISTS = re.compile(
    r"(?:\w+[-_])?(?:steps?|scripts?|commands|cmds|tasks|stages|pipeline|middlewares?|routes)",
    re.IGNORECASE,
)
"""Matches the key of a list whose items run one after the other."""
_MOST_COMPARISONS = 200_000
_VERDICT_IN_KEY = re.compile(
    r"(?:dis)?allow|den[yi]|^ask|block|forbid|(?:white|black)list|(?:in|ex)clude|(?:en|dis)able"
)


class TooManyRules(Exception):
    """Comparing each of the user's rules with each of the others would take too long."""


class Rule(NamedTuple):
    pattern: str
    verdict: str


def limit_comparisons(comparisons: int) -> None:
    if comparisons > _MOST_COMPARISONS:
        raise TooManyRules


def verdict_in(key: str) -> list[str]:
    """The words in a key that say whether its contents are wanted."""
    return _VERDICT_IN_KEY.findall(key.lower())


def outranked(versions: Sequence[Sequence[Rule]], overlap: Callable[[str, str], bool]) -> set[str]:
    """Where the last match wins: the user's patterns that the result newly overrides.

    `versions` are the rules of the base, mine, new and the result.
    """
    base, mine, _, result = versions
    own = set(mine).difference(base)
    if len({rule.verdict for rule in result}) < 2:
        return set()
    limit_comparisons(len(own) * len(result))
    was = {rule: index for index, rule in enumerate(mine)}
    return {
        rule.pattern
        for index, rule in enumerate(result)
        if rule in own
        and any(
            later.verdict != rule.verdict
            and was.get(later, -1) < was[rule]
            and overlap(rule.pattern, later.pattern)
            for later in result[index + 1 :]
        )
    }


def new_on_each_side(versions: Sequence[Sequence[Rule]]) -> list[tuple[Rule, Rule]]:
    """Each rule of the user's in the result, with each new one of the release's that differs."""
    base, mine, new, result = map(set, versions)
    ours, theirs = (result & mine) - base - new, (result & new) - base - mine
    if len({rule.verdict for rule in ours | theirs}) < 2:
        return []
    limit_comparisons(len(ours) * len(theirs))
    return [(own, other) for own in ours for other in theirs if own.verdict != other.verdict]


def misordered(base: list[str], mine: list[str], new: list[str], result: list[str]) -> bool:
    """Whether the steps of a side that added or moved some are no longer in its order."""
    counts = Counter(result)
    for side in (mine, new):
        once = {step for step, count in Counter(side).items() if count == counts[step] == 1}
        steps = [step for step in side if step in once]
        is_changed = steps != [step for step in base if step in once]
        if is_changed and steps != [step for step in result if step in once]:
            return True
    return False


def globs_overlap(one: str, other: str) -> bool:
    """Whether some text may match both patterns. In doubt, it may."""
    ours, theirs = (re.split(r"[*?]|\[[^\]]*\]", pattern) for pattern in (one, other))
    if len(ours) == 1 or len(theirs) == 1:
        return fnmatchcase(one, other) or fnmatchcase(other, one)
    starts = ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])
    return starts and (ours[-1].endswith(theirs[-1]) or theirs[-1].endswith(ours[-1]))


def paths_overlap(one: str, other: str) -> bool:
    """The same for the patterns of an ignore list, which also match all below a folder."""
    ours, theirs = (pattern.removeprefix("**/").rstrip("/") for pattern in (one, other))
    for name, path in ((ours, theirs), (theirs, ours)):
        if "/" not in name:
            return any(globs_overlap(name, part) for part in path.split("/") if part)
    steps = zip(ours.lstrip("/").split("/"), theirs.lstrip("/").split("/"), strict=False)
    return "**" in ours + theirs or all(globs_overlap(a, b) for a, b in steps)
