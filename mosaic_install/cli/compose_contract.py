import click

from mosaic_install.cli.options import Shared, shared
from mosaic_install.contract.compose import compose
from mosaic_install.home.view import reading


@click.command("compose-contract")
@click.argument("runtime")
@shared
def command(options: Shared, runtime: str) -> None:
    """Print the contract that an agent is given."""
    contract = reading(options.root, lambda home: compose(home, runtime))
    click.echo(contract.text.encode(), nl=False)
