import click

from mosaic_install.cli.options import Shared, dry_run, shared, verbose
from mosaic_install.cli.writing import show_report


@click.command("rollback")
@click.argument("snapshot", required=False)
@dry_run
@verbose
@click.option("--diff", is_flag=True, help="Show each change to a file.")
@shared
def command(options: Shared, snapshot: str | None, dry_run: bool, diff: bool) -> int:
    """Undo the last upgrade, keeping your edits since.

    With SNAPSHOT, undo everything back to the run that made it. `mosaic history` lists them.
    """
    return show_report(options, options.mosaic.rollback(snapshot, diff=diff, dry_run=dry_run))
