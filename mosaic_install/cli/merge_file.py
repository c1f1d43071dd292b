"""`mosaic merge-file`: the merge on its own, for scripts and as a git merge driver."""

import sys
from contextlib import suppress

import click

from mosaic_install.cli.options import Shared, dry_run, shared
from mosaic_install.cli.terminal import complain, count
from mosaic_install.errors import MosaicError, io_failure
from mosaic_install.results.merge import Merge

# The exit codes of git merge-file, where 1 to 127 count the conflicts.
MOST_CONFLICTS = 127
MISUSED = 129
FAILED = 255

EXAMPLES = """\b
Exits 0 when clean, with the number of conflicts (at most 127), 129 on
wrong arguments, or 255 on an error.
As a git merge driver:
  git config merge.mosaic.driver 'mosaic merge-file --marker-size %L --name %P %A %O %B'
  echo '*.md merge=mosaic' >> .gitattributes
"""


class GitStatuses(click.Command):
    """Gives wrong arguments git's exit code, since click's 2 would read as two conflicts."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise Misuse(error.format_message(), ctx) from error


class Misuse(click.UsageError):
    exit_code = MISUSED


@click.command("merge-file", cls=GitStatuses, epilog=EXAMPLES)
@click.argument("mine", type=click.Path(readable=False))
@click.argument("base", type=click.Path(readable=False))
@click.argument("new", type=click.Path(readable=False))
@click.option("--stdout", "-p", is_flag=True, help="Print the result, and leave MINE as it is.")
@click.option("--name", metavar="PATH", help="The name that gives the format. Default: MINE.")
@click.option("--marker-size", default=7, metavar="N", help="The length of the conflict markers.")
@dry_run
@shared
def command(
    options: Shared,
    mine: str,
    base: str,
    new: str,
    stdout: bool,
    name: str | None,
    marker_size: int,
    dry_run: bool,
) -> int:
    """Merge the changes from BASE to NEW into MINE."""
    try:
        merged = options.mosaic.merge_file(
            mine, base, new, name=name, stdout=stdout, marker_size=marker_size, dry_run=dry_run
        )
        _show(options, merged, name or mine)
    except (MosaicError, OSError) as failure:
        error = io_failure(failure) if isinstance(failure, OSError) else failure
        with suppress(OSError):
            options.show(error, [])
            if not options.json:
                complain(f"mosaic: {error}")
        with suppress(OSError):
            sys.stdout.close()  # or Python would fail to flush it again, and exit with 120
        return FAILED
    return min(len(merged.conflicts), MOST_CONFLICTS)


def _show(options: Shared, merged: Merge, name: str) -> None:
    if options.json:
        options.show(merged, [])
        return
    if merged.stdout:
        click.echo(merged.data, nl=False)
    if merged.is_whole:
        complain(
            f"{name}: 1 conflict, and your version stays. It is binary, too large to merge, "
            "or in two encodings. Take one version, or save them all as UTF-8."
        )
    elif merged.conflicts and not merged.stdout and not options.quiet:
        step = "" if merged.dry_run else " Edit the text between the markers."
        complain(f"{name}: {count(len(merged.conflicts), 'conflict')}.{step}")
