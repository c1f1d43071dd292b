"""What every command that writes does: plan, apply, report."""

from collections.abc import Callable

from mosaic_install.apply.transaction import transact
from mosaic_install.cli import report
from mosaic_install.cli.options import NEEDS_USER, Shared
from mosaic_install.cli.progress import progress
from mosaic_install.cli.terminal import reporting, say
from mosaic_install.extensions import conclude
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft


def carry_out(
    options: Shared, planner: Callable[[Home], Draft], dry_run: bool, diff: bool = False
) -> int:
    """Run a planner's Plan, or only show it. Returns the exit code."""
    root = options.root
    with progress(wanted=not options.quiet) as show:
        plan, snapshot = transact(root, lambda home: conclude(planner(home)), dry_run, show)
    data = report.as_json(plan, dry_run, snapshot)
    patch = ""
    if diff:
        from mosaic_install.plan.diffs import of_plan

        data["diff"] = patch = of_plan(plan)
    with reporting(changed=not (dry_run or plan.is_empty)):
        options.show(data, report.as_lines(plan, root, dry_run, snapshot, patch))
        if options.quiet and not options.json and plan.open:
            say(*report.needs_you(plan.open))
    return NEEDS_USER if plan.open else 0
