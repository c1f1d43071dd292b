from collections.abc import Iterator

import click

from mosaic_install import extensions
from mosaic_install.apply.transaction import transact
from mosaic_install.checks.doctor import Finding, examine
from mosaic_install.cli import report
from mosaic_install.cli.options import NEEDS_USER, Shared, dry_run, shared
from mosaic_install.cli.terminal import paint, plain, reporting, say, wrap
from mosaic_install.home.journal import interrupted
from mosaic_install.home.view import Home
from mosaic_install.plan.model import Plan

_INTERRUPTED = Finding("interrupted", None, "A run was interrupted. The repair finishes it.", False)


@click.command("doctor")
@dry_run
@click.option("--yes", "-y", is_flag=True, help="Make the repairs without asking.")
@shared
def command(options: Shared, dry_run: bool, yes: bool) -> int:
    """Find what is wrong with the home, and offer repairs.

    It repairs pending migrations, an interrupted run and damaged framework files. At a terminal
    it asks first; elsewhere it repairs only with --yes. Exits 3 while anything needs you.
    """
    root = options.root
    unfinished = [_INTERRUPTED] if interrupted(root) else []
    findings: list[Finding] = []

    def planner(home: Home) -> Plan:
        repaired, findings[:] = examine(home)
        plan = extensions.conclude(repaired)
        findings.extend(extensions.findings(home, repaired))
        return plan

    plan, snapshot = transact(root, planner, dry_run or not yes)
    offered = not (dry_run or yes) and bool(unfinished or not plan.is_empty)
    if offered and options.may_ask:
        say(*_lines(plan, root, unfinished + findings), "")
        if not click.confirm("Make these repairs?", err=True):
            return NEEDS_USER
        plan, snapshot = transact(root, planner, False)
        say(*report.closing(plan, False, snapshot))
        return _exit_code(plan, findings)

    data = report.as_json(plan, dry_run or offered, snapshot)
    data["findings"] = [finding._asdict() for finding in unfinished + findings]
    lines = [*_lines(plan, root, unfinished + findings, dry_run), ""]
    if offered or (dry_run and not plan.is_empty):
        lines.append("Nothing was changed. To make these repairs: mosaic doctor --yes")
    else:
        lines += ["Nothing to repair."] if plan.is_empty else report.closing(plan, False, snapshot)
    code = NEEDS_USER if offered else _exit_code(plan, findings)
    with reporting(changed=yes and not (dry_run or plan.is_empty)):
        options._replace(quiet=options.quiet and not code).show(data, lines)
    return code


def _exit_code(plan: Plan, findings: list[Finding]) -> int:
    return NEEDS_USER if plan.open or any(finding.problem for finding in findings) else 0


def _lines(plan: Plan, root: str, findings: list[Finding], dry_run: bool = False) -> Iterator[str]:
    yield from report.body(plan, root, dry_run)
    if findings:
        yield from ("", paint("Findings", bold=True))
    for kind, path, message, problem in sorted(findings, key=lambda finding: not finding.problem):
        level = paint("problem  ", "red") if problem else "note     "
        yield from (f"  {level} {plain(path or kind)}", wrap(message, 12))
