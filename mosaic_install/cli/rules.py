from collections.abc import Iterator

import click

from mosaic_install.agents.contract.survey import survey
from mosaic_install.agents.law.clauses import clause_id
from mosaic_install.agents.rules.citations import citations
from mosaic_install.agents.rules.model import StandingRule
from mosaic_install.agents.rules.problems import problems, unread
from mosaic_install.cli import checking
from mosaic_install.cli.given import read_text
from mosaic_install.cli.options import Shared, dry_run, shared
from mosaic_install.cli.terminal import count, paint, plain, wrap
from mosaic_install.home.reading import reading


@click.group("rules")
def command() -> None:
    """Keep the owner's standing rules."""


@command.command("list")
@click.option("--citing", metavar="CLAUSE", help="Only the rules that govern this clause.")
@shared
def list_rules(options: Shared, citing: str | None) -> None:
    """Show the rules."""
    found = reading(options.root, survey).rules()
    clause = clause_id(citing or "")
    rules = [rule for rule in found.rules if citing is None or clause in rule.governs]
    asks = found.always_ask if citing is None else []
    lines = [line for rule in rules for line in _described(rule)]
    if asks:
        lines += [paint("Always ask the owner", bold=True), *(wrap(f"- {a}", 2) for a in asks)]
    none = f"No rule governs [{clause}]." if citing else "No rules. Add one: mosaic rules add -h"
    data = {"path": found.path, "rules": [rule._asdict() for rule in rules], "always_ask": asks}
    options.show(data, lines or [plain(none)])


@command.command("add")
@click.argument("title")
@click.option("--decision", required=True, metavar="TEXT", help="The standing answer.")
@click.option("--governs", multiple=True, metavar="CLAUSE", help="The clause behind it.")
@click.option("--applies-to", multiple=True, metavar="TEXT", help="Where it holds.")
@dry_run
@shared
def add(
    options: Shared,
    title: str,
    decision: str,
    governs: tuple[str, ...],
    applies_to: tuple[str, ...],
    dry_run: bool,
) -> int:
    """Add a rule, with the next number."""
    from mosaic_install.agents.add_rule import plan
    from mosaic_install.cli.writing import carry_out

    scope = ", ".join(applies_to)
    return carry_out(options, lambda home: plan(home, title, decision, governs, scope), dry_run)


@command.command("check")
@shared
def check(options: Shared) -> int:
    """Find doubled numbers, bad pointers and void decisions.

    Exits 1 if there are any.
    """
    found = reading(options.root, survey)
    rules = found.rules()
    faults = list(problems(rules, found.law, found.precedence.values))
    lines = [wrap(f"{rules.path}:{line}: {message}") for _, line, message in faults]
    lines += [wrap(unread(rules))] if rules.unread else []
    lines.append(f"{count(len(rules.rules), 'rule')}, {count(len(faults), 'problem')}.")
    data = {"path": rules.path, "problems": [fault._asdict() for fault in faults]}
    return checking.conclude(options, not faults, data | {"unread_lines": rules.unread}, lines)


@command.command("verify")
@checking.text_argument
@shared
def verify(options: Shared, file: str) -> int:
    """Check the rules that a pull request's text cites.

    Exits 1 if an `Owner rule applied:` line names a rule that is missing, retired, void or
    mistitled.
    """
    text, found = read_text(file), reading(options.root, survey)
    cited = list(citations(text, found.rules(), found.law, found.precedence.values))
    wrong = [citation for citation in cited if citation.problem]
    lines = [wrap(f'Line {each.line}, "{each.text}": {each.problem}.') for each in wrong]
    lines.append(f"{count(len(cited), 'citation')}, {len(wrong)} wrong.")
    data = {"citations": [citation._asdict() for citation in cited]}
    return checking.conclude(options, not wrong, data, lines)


def _described(rule: StandingRule) -> Iterator[str]:
    yield paint(wrap(rule.name + " (retired)" * rule.retired), bold=not rule.retired)
    yield from (wrap(f"{label}: {value}", 2) for label, value in rule.fields)
