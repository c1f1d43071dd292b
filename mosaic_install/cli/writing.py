"""How every command that writes ends: with its report, and an exit code."""

from mosaic_install.cli.open_items import every_item
from mosaic_install.cli.options import NEEDS_USER, Shared
from mosaic_install.cli.report import as_lines, closing
from mosaic_install.cli.terminal import reporting, wrap
from mosaic_install.results.report import Report


def show_report(options: Shared, report: Report) -> int:
    if options.quiet:
        lines = every_item(report.open, options.mosaic)
        if report.unread:
            lines.append(wrap(report.unread))
    elif options.json:
        lines = []
    else:
        mosaic = options.mosaic
        lines = as_lines(report, mosaic, options.verbose, list(closing(report, mosaic)))
    with reporting(changed=report.changed and not report.dry_run):
        options.show(report, lines, urgent=True)
    return exit_code(report)


def exit_code(report: Report) -> int:
    return NEEDS_USER if report.needs_user else 0
