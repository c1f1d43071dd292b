import click

from mosaic_install.cli.options import Shared, dry_run, shared, verbose
from mosaic_install.cli.writing import show_report


@click.command("unlink")
@click.argument("runtime")
@dry_run
@verbose
@shared
def command(options: Shared, runtime: str, dry_run: bool) -> int:
    """Take the contract out of a harness's global file.

    The rest of the file stays, and so does anything that was typed inside the block.
    """
    return show_report(options, options.mosaic.unlink(runtime, dry_run=dry_run))
