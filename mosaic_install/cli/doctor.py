from collections.abc import Iterator

import click

from mosaic_install.cli.options import NEEDS_USER, Shared, dry_run, shared
from mosaic_install.cli.report import body, closing
from mosaic_install.cli.terminal import paint, plain, reporting, wrap
from mosaic_install.cli.writing import exit_code
from mosaic_install.results.report import Report


@click.command("doctor")
@dry_run
@click.option("--yes", "-y", is_flag=True, help="Make the repairs without asking.")
@shared
def command(options: Shared, dry_run: bool, yes: bool) -> int:
    """Find what is wrong with the home, and offer repairs.

    It repairs pending migrations, an interrupted run and damaged framework files. At a terminal
    it asks first; elsewhere it repairs only with --yes. Exits 3 while anything needs you.
    """
    mosaic = options.mosaic
    report = mosaic.doctor(yes=yes, dry_run=dry_run)
    lines = [*_lines(report._replace(dry_run=dry_run)), ""]  # an offer is not titled as a dry run
    if report.adopted and report.dry_run:
        preview = mosaic.command_line("upgrade", "--dry-run")
        lines.append(plain(f"This home has no record yet. To preview its upgrade: {preview}"))
    if report.offered and options.may_ask:
        options.show(report, lines, urgent=True)
        if not click.confirm("Make these repairs?", err=True):
            return NEEDS_USER
        report = mosaic.doctor(yes=True)
        options.show(report, closing(report, mosaic), urgent=True)
        return exit_code(report)

    if report.offered or (dry_run and report.changed):
        repair = mosaic.command_line("doctor", "--yes")
        lines.append(plain(f"Nothing was changed. To make these repairs: {repair}"))
    else:
        lines += closing(report, mosaic) if report.changed else ["Nothing to repair."]
    with reporting(changed=report.changed and not report.dry_run):
        options.show(report, lines, urgent=report.needs_user)
    return exit_code(report)


def _lines(report: Report) -> Iterator[str]:
    yield from body(report)
    if report.findings:
        yield from ("", paint("Findings", bold=True))
        for finding in sorted(report.findings, key=lambda finding: not finding.problem):
            level = paint("problem  ", "red") if finding.problem else "note     "
            yield f"  {level} {plain(finding.path or finding.kind)}"
            yield wrap(finding.message, 12)
