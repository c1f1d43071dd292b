import click

from mosaic_install.cli.options import Shared, dry_run, shared, verbose
from mosaic_install.cli.writing import show_report


@click.command("uninstall")
@click.option("--purge", is_flag=True, help="Also delete the history, snapshots and state folder.")
@dry_run
@click.option("--diff", is_flag=True, help="Show each change to a file.")
@verbose
@shared
def command(options: Shared, purge: bool, dry_run: bool, diff: bool) -> int:
    """Remove what mosaic installed and nobody changed.

    Your own files and the ones you edited stay, though a settings file that is shared, or that
    has hooks, keeps only your entries. The snapshots stay too, so `mosaic rollback` can undo
    this. --purge cannot be undone. It leaves parked files, and does not mind if nothing is
    installed.
    """
    return show_report(options, options.mosaic.uninstall(purge=purge, diff=diff, dry_run=dry_run))
