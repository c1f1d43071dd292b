import click

from mosaic_install.cli.options import Shared, dry_run, shared, verbose
from mosaic_install.cli.writing import show_report


@click.command("remove")
@click.argument("name")
@dry_run
@verbose
@click.option("--diff", is_flag=True, help="Show each change to a file.")
@shared
def command(options: Shared, name: str, dry_run: bool, diff: bool) -> int:
    """Take out one framework.

    Its entries leave the settings files. The other files that you edited stay, and so does all
    that is another framework's. `mosaic rollback` can undo this.
    """
    return show_report(options, options.mosaic.remove(name, diff=diff, dry_run=dry_run))
