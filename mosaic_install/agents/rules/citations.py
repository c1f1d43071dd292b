"""Checking the rules that a text, such as a pull request's, says it applied."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.inline import DASH, bare, slug
from mosaic_install.agents.law.model import Law
from mosaic_install.agents.law.precedence import SettingValue
from mosaic_install.agents.rules.model import CITATION, NUMBERED, RulesFile, StandingRule
from mosaic_install.agents.rules.problems import why_void
from mosaic_install.text.markdown import unbulleted
from mosaic_install.text.visible import visible_lines

_LABEL = rf"(?i)owner rules? applied ?(?::|{DASH}+|(?=rule #?\d)|$)"


class Citation(NamedTuple):
    line: int
    text: str
    rule: int | None
    problem: str | None


def citations(
    text: str, rules: RulesFile, law: Law, values: dict[str, SettingValue]
) -> Iterator[Citation]:
    numbers = Counter(rule.number for rule in rules.rules)
    by_number = {rule.number: rule for rule in rules.rules}
    for line, cited in _cited(text):
        found = re.fullmatch(NUMBERED, cited, re.IGNORECASE)
        if not found:
            yield Citation(line, cited, None, f"a citation reads `{CITATION}`")
            continue
        number = int(found[1])
        if numbers[number] == 1:
            problem = _misuse(by_number[number], found[2], law, values)
        else:
            many = f"{numbers[number]} rules" if numbers[number] else "no rule"
            problem = f"{rules.path} has {many} with the number {number}"
        yield Citation(line, cited, number, problem)


def _cited(text: str) -> Iterator[tuple[int, str]]:
    """The text after each label, or listed under a bare one. Comments are skipped."""
    listing = False
    for line, visible, _ in visible_lines(text):
        words = re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", bare(visible))  # a link is its text
        cited = [each.strip(" |") for each in re.split(_LABEL, words)[1:]]
        if cited:
            listing = listing or cited == [""]
        elif listing and re.fullmatch(NUMBERED, unbulleted(words), re.IGNORECASE):
            cited = [unbulleted(words)]
        elif words:
            listing = False
        for each in cited:
            if not re.fullmatch(r"|none\b\D*|n-a|rule-n-title", slug(each)):
                yield line, each


def _misuse(
    rule: StandingRule, title: str, law: Law, values: dict[str, SettingValue]
) -> str | None:
    if rule.retired:
        return f"Rule {rule.number} is retired"
    if slug(title) != slug(rule.title):
        return f'the title of Rule {rule.number} is "{rule.title}"'
    cause = why_void(rule, law, values)
    return f"Rule {rule.number} is void: {cause}" if cause else None
