"""mosaic history"""

import itertools
from collections.abc import Iterator
from typing import Any

import click

from mosaic_install.cli import options
from mosaic_install.cli.terminal import count, plain
from mosaic_install.errors import MosaicError
from mosaic_install.home import history
from mosaic_install.home.reading import reading
from mosaic_install.home.snapshots import is_intact
from mosaic_install.home.view import Home

RECENT = 20


@click.command("history")
@click.option("--all", "everything", is_flag=True, help=f"List more than the last {RECENT} runs.")
@click.option("--verify", is_flag=True, help="Check that no entry is altered or missing.")
@options.shared
def command(shared: options.Shared, everything: bool, verify: bool) -> None:
    """List the runs that changed the home, and their snapshots."""

    def read(home: Home) -> dict[str, Any]:
        total = history.verify(home) if verify else history.head(home).number
        if not total:
            home.installed()
        entries, damage = [], None
        try:
            for run in itertools.islice(history.runs(home), None if everything else RECENT):
                entries.append(_entry(home, run))
        except MosaicError as error:  # the runs since the damage can still be undone
            if not entries:
                raise
            damage = str(error)
        return {"entries": entries, "total": total, "verified": verify, "damage": damage}

    found = reading(shared.root, read)
    shared.show(found, _lines(**found))


def _entry(home: Home, run: history.Run) -> dict[str, Any]:
    kept = run.snapshot and run.seal and is_intact(home.snapshot(run.snapshot), run.seal)
    return {
        "number": run.number,
        "time": run.time,
        "command": run.command,
        "from": run.old,
        "to": run.new,
        "files": run.files,
        "snapshot": run.snapshot if kept else None,
        "undoes": run.undoes,
    }


def _lines(
    entries: list[dict[str, Any]], total: int, verified: bool, damage: str | None
) -> Iterator[str]:
    rows = []
    for entry in entries:
        versions = dict.fromkeys(filter(None, (entry["from"], entry["to"])))
        what = f"{entry['command']} {' -> '.join(versions)}"
        when = entry["time"][:16].replace("T", " ")
        files = count(entry["files"], "file")
        rows.append((str(entry["number"]), when, plain(what), files, entry["snapshot"] or "-"))
    if rows:
        rows.insert(0, ("#", "when (UTC)", "what", "changed", "snapshot"))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    else:
        yield "No run has changed this home on this machine."
    if damage:
        yield plain(damage)
    elif total > len(entries):
        yield f"{count(total - len(entries), 'earlier run')}: mosaic history --all"
    if verified:
        yield f"The history is intact: {count(total, 'run')}."
