import click

from mosaic_install.cli.options import Shared, dry_run, shared
from mosaic_install.cli.writing import carry_out
from mosaic_install.plan.uninstall import plan


@click.command("uninstall")
@dry_run
@shared
def command(options: Shared, dry_run: bool) -> int:
    """Remove what mosaic installed and nobody changed.

    Your own files and the ones you edited stay. So do the snapshots, so `mosaic rollback` can
    undo this.
    """
    return carry_out(options, plan, dry_run)
