import click

from mosaic_install.cli.options import Shared, dry_run, shared, verbose
from mosaic_install.cli.writing import show_report


@click.command("link")
@click.argument("runtime")
@click.option(
    "--allow-tracked",
    is_flag=True,
    help="Write your own files' text even into a file that git would commit. It is remembered.",
)
@dry_run
@verbose
@shared
def command(options: Shared, runtime: str, allow_tracked: bool, dry_run: bool) -> int:
    """Keep the contract in a harness's global file.

    Then RUNTIME has the contract however you start it. The rest of the file stays as it is, and
    every later run refreshes the block. Exits 3 if the harness would not read the file.
    """
    report = options.mosaic.link(runtime, allow_tracked=allow_tracked, dry_run=dry_run)
    return show_report(options, report)
