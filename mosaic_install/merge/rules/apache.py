"""What a merge of Apache's directives must keep to, where several lines decide together."""

import re
from collections import defaultdict
from collections.abc import Iterator

from mosaic_install.text.settings.entries import Entry


def wrong_directives(sides: list[list[Entry]]) -> set[str]:
    """`sides` are one section's settings in the base, mine, new and the result."""
    return {*_rival_requirements(sides), *_under_other_rules(sides), *_mixed_conditions(sides)}


def _rival_requirements(sides: list[list[Entry]]) -> set[str]:
    """Apache lets in whoever meets any one `Require`, so one side's may void the other's."""
    base, mine, new, result = ({e.value for e in side if e.key == "require"} for side in sides)
    ours, theirs = (result & mine) - base - new, (result & new) - base - mine
    return {"require"} if ours and theirs else set()


def _under_other_rules(sides: list[list[Entry]]) -> Iterator[str]:
    """A `RewriteCond` that no longer stands above the `RewriteRule` that it was written for."""
    base, *edited, result = map(_conditions, sides)
    for side in edited:
        for rule, conditions in side.items():
            if strays := conditions - base.get(rule, set()) - result.get(rule, set()):
                # If the rule is gone, one that is new may be the same rule, reworded.
                others = (other for other in result if rule in result or other in side)
                if any(strays & (result[other] - side.get(other, set())) for other in others):
                    yield "rewritecond"


def _mixed_conditions(sides: list[list[Entry]]) -> Iterator[str]:
    """A rule's conditions are one expression. Only plain ones of both sides may be mixed."""
    _, mine, new, result = map(_guarded_rules, sides)
    expressions = {conditions for _, conditions in mine | new if conditions}
    our_rules, their_rules = ({rule for rule, each in side if each} for side in (mine, new))
    for rule, conditions in result - mine - new:
        has_or = any(re.search(r"(?i)[\[,](?:or|ornext)[,\]]", each) for each in conditions)
        is_plain_mix = conditions and not has_or and rule in our_rules and rule in their_rules
        if not (conditions in expressions or is_plain_mix):
            yield "rewritecond"


def _guarded_rules(entries: list[Entry]) -> set[tuple[str, tuple[str, ...]]]:
    """Each `RewriteRule`, with the conditions above it. Those above none are at `""`."""
    found, conditions = set(), []
    for entry in entries:
        if entry.key == "rewritecond":
            conditions.append(entry.value)
        elif entry.key == "rewriterule":
            found.add((entry.value, tuple(conditions)))
            conditions = []
    return found | {("", tuple(conditions))}


def _conditions(entries: list[Entry]) -> dict[str, set[str]]:
    """The same, with all the conditions of rules that read alike in one set."""
    found: dict[str, set[str]] = defaultdict(set)
    for rule, conditions in _guarded_rules(entries):
        found[rule].update(conditions)
    return dict(found)
