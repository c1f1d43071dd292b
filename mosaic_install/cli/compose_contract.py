import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from mosaic_install.agents.contract.compose import MODES, Size, compose, runtimes
from mosaic_install.agents.contract.survey import survey
from mosaic_install.agents.law.precedence import Precedence, Ruling
from mosaic_install.cli.options import Shared, shared
from mosaic_install.cli.terminal import paint, plain, say, wrap
from mosaic_install.home.reading import reading


@click.command("compose-contract")
@click.argument("runtime", required=False)
@click.option(
    "--mode",
    type=click.Choice(MODES, case_sensitive=False),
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
    options: Shared, runtime: str | None, mode: str, budget: int | None, explain: bool
) -> None:
    """Print the contract that an agent is given.

    RUNTIME names the harness, such as claude. --explain needs none.
    """
    if runtime is None:
        if not explain:
            known = ", ".join(reading(options.root, runtimes))
            raise click.UsageError(f"Missing argument 'RUNTIME'. Name one of: {plain(known)}.")
        precedence = reading(options.root, lambda home: survey(home, runtimes(home)).precedence)
        options.show(_as_json(precedence), _explained(precedence, []))
        return
    limit, project = None if explain else budget, os.curdir
    contract = reading(options.root, lambda home: compose(home, runtime, mode, limit, project))
    if explain or options.json:
        data = {"runtime": runtime, "mode": contract.mode, "text": contract.text}
        parts = {"parts": [size._asdict() for size in contract.sizes]}
        lines = _explained(contract.precedence, contract.sizes)
        options.show(data | parts | _as_json(contract.precedence), lines)
    elif sys.stdout.isatty():
        say(*map(plain, contract.text.removesuffix("\n").split("\n")))
    else:
        click.echo(contract.text.encode(), nl=False)


def _as_json(precedence: Precedence) -> dict[str, Any]:
    settings = [
        {
            "name": name,
            "kind": value.setting.kind,
            "default": value.setting.default,
            "value": value.value,
            "source": value.place,
        }
        for name, value in precedence.values.items()
    ]
    void = [{"source": r.place, "text": r.entry.text, "reason": r.void} for r in precedence.void]
    return {"settings": settings, "void": void}


def _explained(precedence: Precedence, sizes: list[Size]) -> Iterator[str]:
    yield paint("Settings", bold=True)
    rows = [(f"{name}: {value.value}", value) for name, value in precedence.values.items()]
    width = max((len(text) for text, _ in rows), default=0)
    for text, value in rows:
        origin = f"default {value.setting.default}" if value.source else "the default"
        yield plain(f"  {text:{width}}  {value.place} ({value.setting.kind}, {origin})")
        for ruling in value.outranked:
            yield wrap(f"outranks {_quoted(ruling)}", 6)
    if not rows:
        yield "  The law declares none."
    if scoped := [r for r in precedence.rulings if r.entry.conditional and not r.void]:
        yield from ("", paint("In force only where they say", bold=True))
        yield from (wrap(_quoted(ruling), 2) for ruling in scoped)
    if precedence.void:
        yield from ("", paint("Void", bold=True))
        for ruling in precedence.void:
            yield from (wrap(_quoted(ruling), 2), wrap(f"because {ruling.void}", 6))
    if sizes:
        yield from ("", paint("Bytes", bold=True))
        total = Size("in all", sum(size.bytes for size in sizes))
        yield from (plain(f"  {size:7}  {name}") for name, size in [*sizes, total])


def _quoted(ruling: Ruling) -> str:
    return f"{ruling.place}: {ruling.entry.text}"
