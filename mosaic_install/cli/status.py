from collections.abc import Iterator

import click

from mosaic_install.checks.status import Status, survey
from mosaic_install.cli.options import NEEDS_USER, Shared, shared
from mosaic_install.cli.report import items_as_json, needs_you
from mosaic_install.cli.terminal import paint, plain, say, wrap
from mosaic_install.extensions import links
from mosaic_install.home.locate import abbreviate
from mosaic_install.home.reading import reading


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
    status = reading(options.root, lambda home: survey(home)._replace(links=links(home)))
    data = {
        "home": options.root,
        "framework": status.name,
        "version": status.version,
        "available": status.available,
        "behind": status.behind is not None,
        "layers": [layer._asdict() for layer in status.layers],
        "edited": [{"path": f.path, "owner": f.owner, "change": f.change} for f in status.edited],
        "open": items_as_json(status.open),
        "links": [link._asdict() for link in status.links],
        "notes": status.notes,
    }
    code = NEEDS_USER if status.open or (check and status.needs_user) else 0
    options.show(data, _lines(status, options.root))
    if code and options.quiet and not options.json:
        say(*_lines(status, options.root))
    return code


def _lines(status: Status, root: str) -> Iterator[str]:
    release = " ".join(filter(None, (status.name, status.version))) or "Files"
    yield paint(wrap(f"{release} in {abbreviate(root)}"), bold=True)
    if status.layers:
        yield wrap(
            "Layers: " + ", ".join(f"{each.name} {each.stamp or '?'}" for each in status.layers)
        )
    if status.open:
        yield from ("", *needs_you(status.open))
    if status.edited:
        yield from ("", paint("Your edits", bold=True))
        for file in status.edited:
            change = paint(file.change.ljust(9), "red" if file.replaced else "cyan")
            yield f"  {change} {plain(file.path)} ({file.owner})"
    if status.links:
        yield from ("", paint("Links", bold=True))
        for link in status.links:
            state = paint(link.state.ljust(9), "red" if link.reason else "green")
            yield f"  {state} {plain(abbreviate(link.path))} ({link.runtime})"
            yield from [wrap(link.reason, 12)] if link.reason else ()
    yield ""
    yield from map(wrap, status.notes)
    if any(file.replaced for file in status.edited):
        yield wrap("The next upgrade replaces edited framework files, and keeps your text.")
    if status.behind:
        yield from (wrap(status.behind), "Next: mosaic upgrade --dry-run")
    elif any(link.state == "stale" for link in status.links):
        yield "Next: mosaic upgrade"
    elif not (status.open or status.notes or any(link.reason for link in status.links)):
        yield "Up to date."
