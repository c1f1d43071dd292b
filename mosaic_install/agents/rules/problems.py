"""What can be wrong with standing rules."""

from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.law.entries import Mention, find_entries, mentions, not_understood
from mosaic_install.agents.law.model import Law
from mosaic_install.agents.law.precedence import SettingValue, objection
from mosaic_install.agents.rules.model import RulesFile, StandingRule


class RuleProblem(NamedTuple):
    kind: str
    line: int
    cause: str
    advice: str

    @property
    def message(self) -> str:
        return f"{self.cause}. {self.advice}"


def why_void(rule: StandingRule, law: Law, values: dict[str, SettingValue]) -> str | None:
    objections = (objection(entry, values) for entry in find_entries(rule.terms, law))
    return next(filter(None, objections), None)


def unchecked_in(rules: RulesFile, text: str, law: Law) -> Iterator[Mention]:
    """What the rules file names to no effect. It cannot set a setting, even to a stricter value."""
    delivered = rules.outside.difference(rules.unread)
    yield from (each for each in mentions(text, law) if each.line in delivered)
    for rule in rules.live:
        entries = find_entries(rule.terms, law)
        accounted = {*rule.governs, *(entry.name for entry in entries)}
        names = [name for _, name in not_understood(rule.terms, law) if name not in rule.governs]
        names += (entry.name for entry in entries if entry.value is not None)
        names += (name for _, name in mentions(rule.title, law) if name not in accounted)
        yield from (Mention(rule.line, name) for name in names)


def problems(rules: RulesFile, law: Law, values: dict[str, SettingValue]) -> Iterator[RuleProblem]:
    first: dict[int, StandingRule] = {}
    for rule in rules.rules:
        name = f"Rule {rule.number}"
        if (other := first.setdefault(rule.number, rule)) is not rule:
            doubled = f"{name} is also on line {other.line}"
            yield RuleProblem("doubled", rule.line, doubled, "Give one a new number.")
        if rule.retired:
            continue
        for pointer in rule.governs:
            governs = f"{name} governs [{pointer}], which is"
            if pointer not in law.clauses:
                advice = "Point it at one, or retire it."
                yield RuleProblem(
                    "dangling", rule.line, f"{governs} not a clause of the law", advice
                )
            elif law.clauses[pointer].deprecated:
                advice = "Point it at another, or retire it."
                yield RuleProblem("deprecated", rule.line, f"{governs} deprecated", advice)
        if cause := why_void(rule, law, values):
            advice = "Change its decision, or retire it."
            yield RuleProblem("void", rule.line, f"{name} is void: {cause}", advice)


def unread(rules: RulesFile) -> str:
    lines = ", ".join(map(str, rules.unread))
    return f"These lines are part of no rule, and reach no agent: {lines}."
