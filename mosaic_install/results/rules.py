"""The owner's standing rules, and the checks of them."""

from typing import Any, NamedTuple


class StandingRule(NamedTuple):
    number: int
    title: str
    decision: str
    governs: tuple[str, ...]
    applies_to: str
    retired: bool
    line: int
    heading: str
    fields: tuple[tuple[str, str], ...]
    """The label and text of each field that it has, as the file spells them."""
    more: tuple[str, ...] = ()
    """The other lines under its heading."""

    def to_json(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "title": self.title,
            "decision": self.decision,
            "governs": list(self.governs),
            "applies_to": self.applies_to,
            "retired": self.retired,
            "line": self.line,
            "more": list(self.more),
        }


class RuleList(NamedTuple):
    path: str
    rules: tuple[StandingRule, ...]
    always_ask: tuple[str, ...]
    citing: str | None
    """The id of the clause that was asked about."""

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "rules": [rule.to_json() for rule in self.rules],
            "always_ask": list(self.always_ask),
        }


class RuleProblem(NamedTuple):
    kind: str
    line: int
    message: str

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "line": self.line, "message": self.message}


class RuleCheck(NamedTuple):
    path: str
    rules: int
    problems: tuple[RuleProblem, ...]
    unread_lines: tuple[int, ...]
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "path": self.path,
            "problems": [problem.to_json() for problem in self.problems],
            "unread_lines": list(self.unread_lines),
        }


class CitedRule(NamedTuple):
    line: int
    text: str
    rule: int | None
    problem: str | None

    def to_json(self) -> dict[str, Any]:
        return {"line": self.line, "text": self.text, "rule": self.rule, "problem": self.problem}


class CitationCheck(NamedTuple):
    citations: tuple[CitedRule, ...]

    @property
    def ok(self) -> bool:
        return not any(citation.problem for citation in self.citations)

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "citations": [citation.to_json() for citation in self.citations]}
