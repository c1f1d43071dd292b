from collections.abc import Iterator

import click

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.naming import versions
from mosaic_install.cli.options import Shared, shared
from mosaic_install.cli.terminal import count, plain, table, wrap
from mosaic_install.results.history import RECENT, History


@click.command("history")
@click.option("--all", "everything", is_flag=True, help=f"List more than the last {RECENT} runs.")
@click.option("--verify", is_flag=True, help="Check that no entry is altered or missing.")
@shared
def command(options: Shared, everything: bool, verify: bool) -> None:
    """List the runs that changed the home, and their snapshots."""
    history = options.mosaic.history(all=everything, verify=verify)
    options.show(history, _lines(history, options.mosaic))


def _lines(history: History, mosaic: Mosaic) -> Iterator[str]:
    rows = [("#", "When (UTC)", "What", "Files", "Snapshot")]
    for entry in history.entries:
        installs = entry.command in ("init", "add", "upgrade")
        step = versions(entry.from_version, entry.to_version, stays=installs)
        what = " ".join(filter(None, (entry.command, entry.framework, step)))
        when = entry.time[:16].replace("T", " ")
        rows.append((str(entry.number), when, what, str(entry.files), entry.snapshot or "-"))
    if history.entries:
        yield from table(rows, wrapped="What")
    else:
        yield "No run has changed this home on this machine."
    earlier = history.total - len(history.entries)
    if history.damage:
        yield wrap(history.damage)
    elif earlier > 0:
        yield plain(f"{count(earlier, 'earlier run')}: {mosaic.command_line('history', '--all')}")
    if history.verified:
        yield f"The history is intact: {count(history.total, 'run')}."
