import click

from mosaic_install.cli.options import Shared, dry_run, shared
from mosaic_install.cli.writing import show_report


@click.command("link")
@click.argument("runtime")
@dry_run
@shared
def command(options: Shared, runtime: str, dry_run: bool) -> int:
    """Keep the contract in a harness's global file.

    Then RUNTIME has the contract however you start it. The rest of the file stays as it is, and
    every later run refreshes the block. Exits 3 if the harness would not read the file.
    """
    return show_report(options, options.mosaic.link(runtime, dry_run=dry_run))
