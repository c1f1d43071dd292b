"""What can be wrong with standing rules, and with a text that cites them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.contract.entries import find_entries
from mosaic_install.contract.law import Law
from mosaic_install.contract.markdown import DASH, bare, slug, spoken_lines
from mosaic_install.contract.precedence import Value, objection
from mosaic_install.contract.rules import NUMBERED, Rule, Rules

CITATION = "Owner rule applied: Rule N — title"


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
    """Each citation in a text. One in a comment is a template's, and no reader sees it."""
    numbers = Counter(rule.number for rule in rules.rules)
    by_number = {rule.number: rule for rule in rules.rules}
    for line, spoken in spoken_lines(text, fences=True):
        for typed in re.split(
            rf"(?i)owner rules? applied ?(?::|{DASH}+|(?=rule #?\d))", bare(spoken)
        )[1:]:
            cited = typed.strip(" |")
            if slug(cited) in ("", "none", "n-a", "rule-n-title"):
                continue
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


def _misuse(rule: Rule, title: str, law: Law, values: dict[str, Value]) -> str | None:
    if rule.retired:
        return f"Rule {rule.number} is retired"
    if slug(title) != slug(rule.title):
        return f'the title of Rule {rule.number} is "{rule.title}"'
    cause = why_void(rule, law, values)
    return cause and f"Rule {rule.number} is void: {cause}"
