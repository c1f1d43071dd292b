from collections.abc import Iterator

import click

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.next_upgrade import next_upgrade
from mosaic_install.cli.options import NEEDS_USER, Shared, shared
from mosaic_install.cli.terminal import table, wrap
from mosaic_install.home.locate import abbreviate
from mosaic_install.results.listing import Framework, FrameworkList


@click.command("list")
@click.option("--outdated", is_flag=True, help="Ask each source for its newest release.")
@shared
def command(options: Shared, outdated: bool) -> int:
    """Show the frameworks in the home.

    Only --outdated calls the sources. It exits 3 when one cannot be read.
    """
    found = options.mosaic.list(outdated=outdated)
    options.show(found, _lines(found, options.mosaic, outdated), urgent=found.needs_user)
    return NEEDS_USER if found.needs_user else 0


def _lines(found: FrameworkList, mosaic: Mosaic, outdated: bool) -> Iterator[str]:
    if found.how_to_start:
        yield wrap(found.how_to_start)
        return
    rows = [_cells(framework, outdated) for framework in found.frameworks]
    yield from table([rows[0].keys(), *(row.values() for row in rows)])
    for framework in found.frameworks:
        if framework.error:
            yield from ("", wrap(f"{framework.name}: {framework.error}"))
    if any(framework.behind for framework in found.frameworks):
        yield from ("", *next_upgrade(found.frameworks, mosaic))


def _cells(framework: Framework, outdated: bool) -> dict[str, str]:
    return {
        "Name": framework.name,
        "Version": framework.version or "-",
        **({"Available": _news(framework)} if outdated else {}),
        "Edited": str(framework.edited),
        "Open": str(framework.open),
        "Source": abbreviate(framework.source or "a folder on another machine"),
    }


def _news(framework: Framework) -> str:
    if framework.error:
        return "unknown"
    if not framework.behind:
        return "up to date"
    is_newer = framework.available and framework.available != framework.version
    return str(framework.available) if is_newer else "changed"
