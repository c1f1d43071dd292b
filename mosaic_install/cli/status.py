from collections.abc import Iterator

import click

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.open_items import every_item
from mosaic_install.cli.options import NEEDS_USER, Shared, shared
from mosaic_install.cli.terminal import paint, plain, wrap
from mosaic_install.home.locate import abbreviate
from mosaic_install.results.status import Status


@click.command("status")
@click.option(
    "--check",
    is_flag=True,
    help="Also exit 3 when the home is behind, a framework file is edited, or a link is stale.",
)
@shared
def command(options: Shared, check: bool) -> int:
    """Show the release, your edits and what needs you.

    It never calls a remote source. Exits 3 when there are open items.
    """
    status = options.mosaic.status(check=check)
    options.show(status, _lines(status, options.mosaic), urgent=status.needs_user)
    return NEEDS_USER if status.needs_user else 0


def _lines(status: Status, mosaic: Mosaic) -> Iterator[str]:
    releases = (" ".join(filter(None, (each.name, each.version))) for each in status.frameworks)
    release, is_shared = ", ".join(releases) or "Files", len(status.frameworks) > 1
    yield paint(wrap(f"{release} in {abbreviate(status.home)}"), bold=True)
    if status.layers:
        yield wrap(
            "Layers: " + ", ".join(f"{each.name} {each.stamp or '?'}" for each in status.layers)
        )
    if status.open:
        yield from ("", *every_item(status.open, mosaic))
    if status.edited:
        yield from ("", paint("Your edits", bold=True))
        for file in status.edited:
            change = paint(file.change.ljust(9), "red" if file.replaced else "cyan")
            whose = f"{file.framework}, {file.owner}" if is_shared else file.owner
            yield f"  {change} {plain(file.path)} ({plain(whose)})"
    if status.links:
        yield from ("", paint("Links", bold=True))
        for link in status.links:
            state = paint(link.state.ljust(9), "red" if link.reason else "green")
            yield f"  {state} {plain(abbreviate(link.path))} ({link.runtime})"
            if link.reason:
                yield wrap(link.reason, 12)
    yield ""
    yield from map(wrap, status.notes)
    if any(file.replaced for file in status.edited):
        yield wrap("The next upgrade replaces edited framework files, and keeps your text.")
    if status.why_behind:
        yield wrap(status.why_behind)
        yield plain(f"Next: {mosaic.command_line('upgrade', '--dry-run')}")
    elif any(link.state == "stale" for link in status.links):
        yield plain(f"Next: {mosaic.command_line('upgrade')}")
    elif not (status.open or status.notes or any(link.reason for link in status.links)):
        yield "Up to date."
