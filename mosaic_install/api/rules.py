"""`rules list`, `rules check` and `rules verify`."""

from mosaic_install.agents.contract.survey import survey
from mosaic_install.agents.law.clauses import clause_id
from mosaic_install.agents.rules import model
from mosaic_install.agents.rules.citations import citations
from mosaic_install.agents.rules.problems import problems, unread
from mosaic_install.api.boundary import Readable
from mosaic_install.api.context import Context
from mosaic_install.api.given import read_text
from mosaic_install.opening.reading import reading
from mosaic_install.results.rules import (
    CitationCheck,
    CitedRule,
    RuleCheck,
    RuleList,
    RuleProblem,
    StandingRule,
)


def list_rules(context: Context, citing: str | None) -> RuleList:
    found = reading(context.site, survey).rules()
    if citing is None:
        return RuleList(found.path, tuple(map(_public, found.rules)), tuple(found.always_ask), None)
    clause = clause_id(citing)
    rules = tuple(_public(rule) for rule in found.rules if clause in rule.governs)
    return RuleList(found.path, rules, (), clause)


def check_rules(context: Context) -> RuleCheck:
    found = reading(context.site, survey)
    rules = found.rules()
    faults = problems(rules, found.law, found.precedence.values)
    return RuleCheck(
        path=rules.path,
        rules=len(rules.rules),
        problems=tuple(RuleProblem(fault.kind, fault.line, fault.message) for fault in faults),
        unread_lines=tuple(rules.unread),
        notes=(unread(rules),) if rules.unread else (),
    )


def verify_citations(context: Context, file: Readable) -> CitationCheck:
    text, found = read_text(file), reading(context.site, survey)
    cited = citations(text, found.rules(), found.law, found.precedence.values)
    return CitationCheck(tuple(CitedRule(c.line, c.text, c.rule, c.problem) for c in cited))


def _public(rule: model.StandingRule) -> StandingRule:
    return StandingRule(
        number=rule.number,
        title=rule.title,
        decision=rule.decision,
        governs=tuple(rule.governs),
        applies_to=rule.applies_to,
        retired=rule.retired,
        line=rule.line,
        heading=rule.name,
        fields=tuple(rule.fields),
        more=rule.more,
    )
