import sys
from collections.abc import Iterator
from typing import Literal

import click

from mosaic_install.cli.options import Shared, shared
from mosaic_install.cli.terminal import paint, plain, say, wrap
from mosaic_install.errors import MosaicError
from mosaic_install.results.contract import Contract
from mosaic_install.system.streams import is_terminal


@click.command("compose-contract")
@click.argument("runtime", required=False)
@click.option(
    "--mode",
    type=click.Choice(("max", "low", "nano"), case_sensitive=False),
    default="low",
    help="Guides in full (max), as a map (low, the default) or by name (nano).",
)
@click.option(
    "--budget",
    metavar="BYTES",
    type=click.IntRange(min=0),
    help="The largest size. Only guides give way; if the rest does not fit, nothing is printed.",
)
@click.option("--explain", is_flag=True, help="Show each setting's value and source instead.")
@shared
def command(
    options: Shared,
    runtime: str | None,
    mode: Literal["max", "low", "nano"],
    budget: int | None,
    explain: bool,
) -> None:
    """Print the contract that an agent is given.

    RUNTIME names the harness, such as claude. --explain needs none.
    """
    try:
        contract = options.mosaic.compose_contract(
            runtime, mode=mode, budget=budget, explain=explain
        )
    except MosaicError as error:
        if error.kind == "usage":  # no RUNTIME: only the home knows which to suggest
            raise click.UsageError(plain(str(error))) from None
        raise
    if explain or options.json:
        options.show(contract, _explained(contract))
    elif is_terminal(sys.stdout):
        say(*map(plain, contract.text.removesuffix("\n").split("\n")))
    else:
        click.echo(contract.text.encode(), nl=False)


def _explained(contract: Contract) -> Iterator[str]:
    yield paint("Settings", bold=True)
    rows = [(f"{setting.name}: {setting.value}", setting) for setting in contract.settings]
    width = max((len(text) for text, _ in rows), default=0)
    for text, setting in rows:
        origin = f"default {setting.default}" if setting.chosen else "the default"
        yield plain(f"  {text:{width}}  {setting.source} ({setting.kind}, {origin})")
        yield from (wrap(f"outranks {each.source}: {each.text}", 6) for each in setting.outranks)
    if not rows:
        yield "  The law declares none."
    if contract.conditional:
        yield from ("", paint("In force only where they say", bold=True))
        yield from (wrap(f"{each.source}: {each.text}", 2) for each in contract.conditional)
    if contract.void:
        yield from ("", paint("Void", bold=True))
        for void in contract.void:
            yield from (wrap(f"{void.source}: {void.text}", 2), wrap(f"because {void.reason}", 6))
    if contract.parts:
        yield from ("", paint("Bytes", bold=True))
        yield from (plain(f"  {part.bytes:7}  {part.name}") for part in contract.parts)
        yield f"  {sum(part.bytes for part in contract.parts):7}  in all"
