from collections.abc import Iterator

import click

from mosaic_install.cli.checking import show_verdict, text_argument
from mosaic_install.cli.options import Shared, dry_run, file_or_stdin, shared, verbose
from mosaic_install.cli.terminal import count, paint, plain, wrap
from mosaic_install.cli.writing import show_report
from mosaic_install.results.rules import StandingRule

_NO_RULES = "No rules. Add one: mosaic rules add -h"


@click.group("rules")
def command() -> None:
    """Keep the owner's standing rules."""


@command.command("list")
@click.option("--citing", metavar="CLAUSE", help="Only the rules that govern this clause.")
@shared
def list_rules(options: Shared, citing: str | None) -> None:
    """Show the rules."""
    found = options.mosaic.rules_list(citing=citing)
    lines = [line for rule in found.rules for line in _described(rule)]
    if found.always_ask:
        lines.append(paint("Always ask the owner", bold=True))
        lines += (wrap(f"- {matter}", 2) for matter in found.always_ask)
    none = f"No rule governs [{found.citing}]." if citing else _NO_RULES
    options.show(found, lines or [plain(none)])


@command.command("add")
@click.argument("title")
@click.option("--decision", required=True, metavar="TEXT", help="The standing answer.")
@click.option("--governs", multiple=True, metavar="CLAUSE", help="The clause behind it.")
@click.option("--applies-to", multiple=True, metavar="TEXT", help="Where it holds.")
@dry_run
@verbose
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
    report = options.mosaic.rules_add(
        title, decision=decision, governs=governs, applies_to=applies_to, dry_run=dry_run
    )
    return show_report(options, report)


@command.command("check")
@shared
def check(options: Shared) -> int:
    """Find doubled numbers, bad pointers and void decisions.

    Exits 1 if there are any.
    """
    found = options.mosaic.rules_check()
    lines = [wrap(f"{found.path}:{each.line}: {each.message}") for each in found.problems]
    lines += map(wrap, found.notes)
    lines.append(f"{count(found.rules, 'rule')}, {count(len(found.problems), 'problem')}.")
    return show_verdict(options, found, lines)


@command.command("verify")
@text_argument
@shared
def verify(options: Shared, file: str) -> int:
    """Check the rules that a pull request's text cites.

    Exits 1 if an `Owner rule applied:` line names a rule that is missing, retired, void or
    mistitled.
    """
    found = options.mosaic.rules_verify(file_or_stdin(file))
    wrong = [citation for citation in found.citations if citation.problem]
    lines = [wrap(f'Line {each.line}, "{each.text}": {each.problem}.') for each in wrong]
    lines.append(f"{count(len(found.citations), 'citation')}, {len(wrong)} wrong.")
    return show_verdict(options, found, lines)


def _described(rule: StandingRule) -> Iterator[str]:
    heading = f"{rule.heading} (retired)" if rule.retired else rule.heading
    yield paint(wrap(heading), bold=not rule.retired)
    yield from (wrap(f"{label}: {value}", 2) for label, value in rule.fields)
    yield from (plain(f"  {line}") for line in rule.more)
