import click

from mosaic_install.agents.harness import linking
from mosaic_install.cli.options import Shared, dry_run, shared
from mosaic_install.cli.writing import carry_out


@click.command("unlink")
@click.argument("runtime")
@dry_run
@shared
def command(options: Shared, runtime: str, dry_run: bool) -> int:
    """Take the contract out of a harness's global file.

    The rest of the file stays, and so does anything that was typed inside the block.
    """
    return carry_out(options, lambda home: linking.unlink(home, runtime), dry_run)
