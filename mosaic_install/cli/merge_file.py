"""`mosaic merge-file`: the merge on its own, for scripts and as a git merge driver."""

import click

from mosaic_install.cli.options import Shared, dry_run, shared
from mosaic_install.cli.terminal import count, plain
from mosaic_install.errors import MosaicError

# The exit codes of git merge-file, where 1 to 127 count the conflicts.
MOST_CONFLICTS = 127
FAILED = 255

EXAMPLES = """\b
Exits 0 when clean, with the number of conflicts (at most 127), or 255 on an error.
As a git merge driver:
  git config merge.mosaic.driver 'mosaic merge-file --name %P %A %O %B'
  echo '*.md merge=mosaic' >> .gitattributes
"""


@click.command("merge-file", epilog=EXAMPLES)
@click.argument("mine", type=click.Path(readable=False))
@click.argument("base", type=click.Path(readable=False))
@click.argument("new", type=click.Path(readable=False))
@click.option("--stdout", "-p", is_flag=True, help="Print the result, and leave MINE as it is.")
@click.option("--name", metavar="PATH", help="The name that gives the format. Default: MINE.")
@dry_run
@shared
def command(
    options: Shared,
    mine: str,
    base: str,
    new: str,
    stdout: bool,
    name: str | None,
    dry_run: bool,
) -> int:
    """Merge the changes from BASE to NEW into MINE."""
    try:
        merged = options.mosaic.merge_file(
            mine, base, new, name=name, stdout=stdout, dry_run=dry_run
        )
    except MosaicError as error:
        options.show(error, [])
        if not options.json:
            click.echo(f"mosaic: {plain(str(error))}", err=True)
        return FAILED
    if options.json:
        options.show(merged, [])
    elif stdout:
        click.echo(merged.data, nl=False)
    elif merged.conflicts and not options.quiet:
        found = count(len(merged.conflicts), "conflict")
        step = "" if dry_run else " Edit the text between the markers."
        click.echo(f"{plain(name or mine)}: {found}.{step}", err=True)
    return min(len(merged.conflicts), MOST_CONFLICTS)
