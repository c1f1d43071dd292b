from collections.abc import Iterator, Sequence

import click

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.naming import grouped
from mosaic_install.cli.next_upgrade import next_upgrade
from mosaic_install.cli.open_items import every_item
from mosaic_install.cli.options import NEEDS_USER, Shared, shared
from mosaic_install.cli.screen import Part, in_full
from mosaic_install.cli.terminal import paint, plain, series, wrap
from mosaic_install.home.locate import abbreviate
from mosaic_install.results.status import EditedFile, LinkedFile, Status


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
    release = ", ".join(releases) or "Files"
    yield paint(wrap(f"{release} in {abbreviate(status.home)}"), bold=True)
    if status.why_behind:
        yield wrap(status.why_behind)
    elif not (status.open or status.notes or any(link.reason for link in status.links)):
        yield "Up to date."
    if status.layers:
        yield series("Layers: ", (f"{each.name} {each.stamp or '?'}" for each in status.layers), 2)
    if status.open:
        yield from ("", *every_item(status.open, mosaic))
    yield from in_full(_parts(status))
    if status.why_behind:
        yield from ("", *next_upgrade(status.frameworks, mosaic))
    elif any(link.state == "stale" for link in status.links):
        yield from ("", plain(f"Next: {mosaic.command_line('upgrade')}"))


def _parts(status: Status) -> Iterator[Part]:
    waiting = {item.path for item in status.open}
    edited = (file for file in status.edited if file.path not in waiting)
    is_shared = len(status.frameworks) > 1
    for name, files in grouped(edited, lambda file: file.framework if is_shared else None).items():
        yield Part(plain(f"Your edits to {name}") if name else "Your edits", [_edits(files)])
    yield Part("Links", [_links(status.links)])
    yield Part("Notes", [(wrap(note, 2) for note in status.notes)])


def _edits(files: Sequence[EditedFile]) -> Iterator[str]:
    for file in sorted(files, key=lambda file: file.replaced):
        change = "edited" if file.change == "modified" else file.change
        label = paint(change.ljust(9), "red" if file.replaced else "cyan")
        yield f"  {label} {plain(file.path)}{' (framework)' if file.replaced else ''}"
    if any(file.replaced for file in files):
        yield "  The next upgrade replaces edited framework files, and keeps your text."


def _links(links: Sequence[LinkedFile]) -> Iterator[str]:
    for link in links:
        state = paint(link.state.ljust(9), "red" if link.reason else "green")
        yield f"  {state} {plain(abbreviate(link.path))} ({link.runtime})"
        if link.reason:
            yield wrap(link.reason, 12)
