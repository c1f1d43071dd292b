"""`doctor`."""

from mosaic_install import extensions
from mosaic_install.api.context import Context
from mosaic_install.api.writing import report_of
from mosaic_install.apply.transaction import transact
from mosaic_install.checks.doctor import examine
from mosaic_install.home.journal import interrupted
from mosaic_install.home.view import Home
from mosaic_install.plan.model import Plan
from mosaic_install.results.report import Finding, Report

_INTERRUPTED = Finding("interrupted", None, "A run was interrupted. The repair finishes it.", False)


def doctor(context: Context, yes: bool, dry_run: bool) -> Report:
    unfinished = (_INTERRUPTED,) if interrupted(context.site) else ()
    findings: tuple[Finding, ...] = ()

    def planner(home: Home) -> Plan:
        nonlocal findings
        repaired, found = examine(home, context.source)
        plan = extensions.conclude(repaired)
        found += extensions.findings(home, repaired)
        findings = tuple(Finding(f.kind, f.path, f.message, f.problem) for f in found)
        return plan

    plan, snapshot = transact(context.site, planner, dry_run or not yes, context.progress)
    offered = not (dry_run or yes) and bool(unfinished or not plan.is_empty)
    report = report_of(plan, context.root, dry_run or offered, snapshot)
    return report._replace(findings=unfinished + findings, offered=offered)
