"""`uninstall --purge`."""

from mosaic_install.api.context import Context
from mosaic_install.api.writing import carry_out
from mosaic_install.apply.purging import purge, purgeable
from mosaic_install.home.items import parked
from mosaic_install.opening.reading import reading
from mosaic_install.plan.uninstall import plan_all
from mosaic_install.results.report import Report
from mosaic_install.sources.installer.approval import withdraw_approvals


def uninstall_and_purge(context: Context, dry_run: bool, diff: bool) -> Report:
    site = context.site
    report = carry_out(context, plan_all, dry_run, diff)
    going, staying = reading(site, lambda home: (purgeable(home), sorted(parked(home))))
    notes = [f"{site.place(path)} holds text of yours, so it stays." for path in staying]
    if going:
        notes.append(
            f"The history and snapshots in {site.state or site.root} go, so this cannot be undone."
        )
    if going and not dry_run:
        withdraw_approvals(site.root)
        purge(site, context.progress)
    return report._replace(
        changed=report.changed or bool(going), snapshot=None, open=(), notes=(*report.notes, *notes)
    )
