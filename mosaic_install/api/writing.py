"""What every command that writes does: plan, apply, report."""

from collections.abc import Callable

from mosaic_install.api.context import Context
from mosaic_install.api.gates import NO_GATES, Gates
from mosaic_install.api.items import public_items
from mosaic_install.apply.transaction import transact
from mosaic_install.extensions import conclude, first_runtimes
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Change, Plan
from mosaic_install.results.report import (
    Adopted,
    Content,
    FileChange,
    FrameworkChange,
    LayerChange,
    Report,
)


def carry_out(
    context: Context,
    planner: Callable[[Home], Draft],
    dry_run: bool,
    diff: bool = False,
    gates: Gates = NO_GATES,
) -> Report:
    def make_plan(home: Home) -> Plan:
        draft = planner(home)
        return gates.passed(draft, conclude(draft), context.progress)

    plan, snapshot = transact(context.site, make_plan, dry_run, context.progress)
    report = report_of(plan, context.root, dry_run, snapshot)
    if plan.preview and not plan.is_empty:
        from mosaic_install.plan.preview.summary import summarise

        report = report._replace(preview=plan.preview._replace(summary=summarise(plan)))
    if not diff:
        return report
    from mosaic_install.plan.preview.diffs import of_plan

    return report._replace(diff=of_plan(plan))


def report_of(plan: Plan, root: str, dry_run: bool, snapshot: str | None) -> Report:
    lone = plan.frameworks[0] if len(plan.frameworks) == 1 else None
    return Report(
        command=plan.intent.label,
        home=root,
        dry_run=dry_run,
        changed=not plan.is_empty,
        snapshot=snapshot,
        framework=lone.name if lone else None,
        from_version=lone.old if lone else None,
        to_version=lone.new if lone else None,
        frameworks=tuple(
            FrameworkChange(each.name, each.old, each.new, each.is_there)
            for each in plan.frameworks
        ),
        installed=bool(plan.before.installs or plan.after.installs),
        first_install=plan.intent.may_start and lone is not None and not lone.was_there,
        is_errand=plan.intent.is_errand,
        runtimes=first_runtimes(plan),
        layers=tuple(
            LayerChange(layer.name, layer.old, layer.new, tuple(layer.migrations))
            for layer in plan.layers
        ),
        files=tuple(
            FileChange(
                file.path,
                file.origin,
                file.owner,
                file.action,
                file.reason,
                file.yours,
                file.framework,
                file.gist,
            )
            for file in plan.files
        ),
        contents=tuple(map(_content, plan.changes)),
        open=public_items(plan.open),
        notes=tuple(plan.notes),
        sections=plan.sections,
        adopted=Adopted(**plan.adopted) if plan.adopted else None,
    )


def _content(change: Change) -> Content:
    if change.after is None:
        return Content(change.path, None)
    return Content(change.path, change.after.data, change.after.mode, change.after.link)
