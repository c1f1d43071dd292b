"""What can be wrong with standing rules, and with a text that cites them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.contract.entries import find_entries
from mosaic_install.contract.law import Law
from mosaic_install.contract.markdown import DASH, bare, slug, spoken_lines, unbulleted
from mosaic_install.contract.precedence import Value, objection
from mosaic_install.contract.rules import NUMBERED, Rule, Rules

CITATION = "Owner rule applied: Rule N — title"
_LABEL = rf"(?i)owner rules? applied ?(?::|{DASH}+|(?=rule #?\d)|$)"


class Problem(NamedTuple):
    kind: str
    line: int
    message: str


class Citation(NamedTuple):
    line: int
    text: str
    rule: int | None
    problem: str | None


def why_void(rule: Rule, law: Law, values: dict[str, Value]) -> str | None:
    objections = (objection(entry, values) for entry in find_entries(rule.decision, law))
    return next(filter(None, objections), None)


def problems(rules: Rules, law: Law, values: dict[str, Value]) -> Iterator[Problem]:
    first: dict[int, Rule] = {}
    for rule in rules.rules:
        name = f"Rule {rule.number}"
        if (other := first.setdefault(rule.number, rule)) is not rule:
            message = f"{name} is also on line {other.line}. Give one a new number."
            yield Problem("doubled", rule.line, message)
        if rule.retired:
            continue
        for pointer in rule.governs:
            governs = f"{name} governs [{pointer}], which is"
            if pointer not in law.clauses:
                message = f"{governs} not a clause of the law. Point it at one, or retire it."
                yield Problem("dangling", rule.line, message)
            elif law.clauses[pointer].deprecated:
                message = f"{governs} deprecated. Point it at another, or retire it."
                yield Problem("deprecated", rule.line, message)
        if cause := why_void(rule, law, values):
            message = f"{name} is void: {cause}. Change its decision, or retire it."
            yield Problem("void", rule.line, message)


def unread(rules: Rules) -> str:
    lines = ", ".join(map(str, rules.unread))
    return f"Only a rule's fields reach an agent. These lines hold other text: {lines}."


def citations(text: str, rules: Rules, law: Law, values: dict[str, Value]) -> Iterator[Citation]:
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
    """What follows each label, or is listed under a bare one. A comment is a template's."""
    listing = False
    for line, spoken in spoken_lines(text, fences=True):
        words = re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", bare(spoken))  # a link is its text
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


def _misuse(rule: Rule, title: str, law: Law, values: dict[str, Value]) -> str | None:
    if rule.retired:
        return f"Rule {rule.number} is retired"
    if slug(title) != slug(rule.title):
        return f'the title of Rule {rule.number} is "{rule.title}"'
    cause = why_void(rule, law, values)
    return cause and f"Rule {rule.number} is void: {cause}"
