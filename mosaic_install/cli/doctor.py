from collections.abc import Iterator

import click

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.options import NEEDS_USER, Shared, dry_run, shared, verbose
from mosaic_install.cli.report import as_lines, closing
from mosaic_install.cli.terminal import plain, reporting
from mosaic_install.cli.writing import exit_code
from mosaic_install.results.report import Report


@click.command("doctor")
@dry_run
@verbose
@click.option("--yes", "-y", is_flag=True, help="Make the repairs without asking.")
@shared
def command(options: Shared, dry_run: bool, yes: bool) -> int:
    """Find what is wrong with the home, and offer repairs.

    It repairs pending migrations, an interrupted run and damaged framework files. At a terminal
    it asks first; elsewhere it repairs only with --yes. Exits 3 while anything needs you.
    """
    mosaic = options.mosaic
    report = mosaic.doctor(yes=yes, dry_run=dry_run)
    asks = report.offered and options.may_ask
    ending = list(_ending(report, mosaic, asks))
    # An offer is not titled as a dry run.
    lines = as_lines(report._replace(dry_run=dry_run), mosaic, options.verbose, ending)
    if asks:
        options.show(report, [*lines, ""], urgent=True)
        if not click.confirm("Make these repairs?", err=True):
            return NEEDS_USER
        report = mosaic.doctor(yes=True)
        lines = list(closing(report, mosaic))
    with reporting(changed=report.changed and not report.dry_run):
        options.show(report, lines, urgent=asks or report.needs_user)
    return exit_code(report)


def _ending(report: Report, mosaic: Mosaic, asks: bool) -> Iterator[str]:
    if report.adopted and report.dry_run:
        preview = mosaic.command_line("upgrade", "--dry-run")
        yield plain(f"This home has no record yet. To preview its upgrade: {preview}")
    if asks:
        return
    if report.offered or (report.dry_run and report.changed):
        repair = mosaic.command_line("doctor", "--yes")
        yield plain(f"Nothing was changed. To make these repairs: {repair}")
    else:
        yield from closing(report, mosaic) if report.changed else ["Nothing to repair."]
