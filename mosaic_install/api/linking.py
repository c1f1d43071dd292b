"""`link` and `unlink`."""

from mosaic_install.agents.harness import linking
from mosaic_install.api.context import Context
from mosaic_install.api.writing import carry_out
from mosaic_install.opening.reading import reading
from mosaic_install.results.report import Report


def link(context: Context, runtime: str, allow_tracked: bool, dry_run: bool) -> Report:
    report = carry_out(context, lambda home: linking.link(home, runtime, allow_tracked), dry_run)
    why = reading(context.site, lambda home: linking.why_unread(home, runtime))
    return report._replace(unread=why)


def unlink(context: Context, runtime: str, dry_run: bool) -> Report:
    return carry_out(context, lambda home: linking.unlink(home, runtime), dry_run)
