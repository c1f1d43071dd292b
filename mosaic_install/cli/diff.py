import click

from mosaic_install.cli.options import Shared, shared
from mosaic_install.cli.report import coloured_patch


@click.command("diff")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@shared
def command(options: Shared, paths: tuple[str, ...]) -> None:
    """Show your edits to shipped files.

    Each file is compared with the shipped text that it started from. To see what a new release
    would change, run `mosaic upgrade --dry-run --diff`.
    """
    diff = options.mosaic.diff(paths)
    options.show(diff, (line for file in diff.files for line in coloured_patch(file.diff)))
