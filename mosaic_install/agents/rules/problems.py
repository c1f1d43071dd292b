"""What can be wrong with standing rules."""

from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.contract.entries import find_entries
from mosaic_install.agents.contract.law import Law
from mosaic_install.agents.contract.precedence import Value, objection
from mosaic_install.agents.rules.model import Rule, Rules


class Problem(NamedTuple):
    kind: str
    line: int
    message: str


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
