"""What every command that writes does: plan, apply, report."""

from collections.abc import Callable

from mosaic_install.api.context import Context
from mosaic_install.api.items import public_items
from mosaic_install.apply.transaction import transact
from mosaic_install.extensions import conclude
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Change, Plan
from mosaic_install.results.report import Adopted, Content, FileChange, LayerChange, Report


def carry_out(
    context: Context, planner: Callable[[Home], Draft], dry_run: bool, diff: bool = False
) -> Report:
    plan, snapshot = transact(
        context.root, lambda home: conclude(planner(home)), dry_run, context.progress
    )
    report = report_of(plan, context.root, dry_run, snapshot)
    if not diff:
        return report
    from mosaic_install.plan.diffs import of_plan

    return report._replace(diff=of_plan(plan))


def report_of(plan: Plan, root: str, dry_run: bool, snapshot: str | None) -> Report:
    before, after = plan.before.install, plan.after.install
    install = after or before
    return Report(
        command=plan.intent.label,
        home=root,
        dry_run=dry_run,
        changed=not plan.is_empty,
        snapshot=snapshot,
        framework=install.name if install else None,
        from_version=plan.leaving or (before.version if before else None),
        to_version=after.version if after else None,
        installed=install is not None,
        first_install=plan.intent.may_start and before is None and plan.leaving is None,
        layers=tuple(
            LayerChange(layer.name, layer.old, layer.new, tuple(layer.migrations))
            for layer in plan.layers
        ),
        files=tuple(
            FileChange(file.path, file.origin, file.owner, file.action, file.reason, file.yours)
            for file in plan.files
        ),
        contents=tuple(map(_content, plan.changes)),
        open=public_items(plan.open),
        notes=tuple(plan.notes),
        adopted=Adopted(**plan.adopted) if plan.adopted else None,
    )


def _content(change: Change) -> Content:
    if change.after is None:
        return Content(change.path, None)
    return Content(change.path, change.after.data, change.after.mode, change.after.link)
