import click

from mosaic_install.cli.options import Shared, dry_run, shared, verbose
from mosaic_install.cli.writing import show_report


@click.command("uninstall")
@dry_run
@verbose
@shared
def command(options: Shared, dry_run: bool) -> int:
    """Remove what mosaic installed and nobody changed.

    Your own files and the ones you edited stay, though a settings file keeps only your entries.
    The snapshots stay too, so `mosaic rollback` can undo this.
    """
    return show_report(options, options.mosaic.uninstall(dry_run=dry_run))
