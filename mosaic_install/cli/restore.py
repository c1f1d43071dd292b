import click

from mosaic_install.cli.options import Shared, dry_run, shared, verbose
from mosaic_install.cli.writing import show_report


@click.command("restore")
@click.argument(
    "paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False)
)
@dry_run
@verbose
@shared
def command(options: Shared, paths: tuple[str, ...], dry_run: bool) -> int:
    """Bring back the shipped text of files.

    This discards your edits to them, which the snapshot keeps. A PATH may be a folder.
    """
    if "" in paths:
        raise click.UsageError("PATH is empty.")
    return show_report(options, options.mosaic.restore(paths, dry_run=dry_run))
