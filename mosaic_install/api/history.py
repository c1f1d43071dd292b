"""`history`."""

from itertools import islice

from mosaic_install.api.context import Context
from mosaic_install.errors import MosaicError
from mosaic_install.home import history
from mosaic_install.home.run import Run
from mosaic_install.home.snapshots import is_intact
from mosaic_install.home.view import Home
from mosaic_install.opening.reading import reading
from mosaic_install.results.history import RECENT, History, HistoryEntry


def list_runs(context: Context, everything: bool, verify: bool) -> History:
    def read(home: Home) -> History:
        total = history.verify(home) if verify else history.head(home).number
        if not total:
            home.installed()
        entries, damage = [], None
        try:
            for run in islice(history.runs(home), None if everything else RECENT):
                entries.append(_entry(home, run))
        except MosaicError as error:  # the runs since the damage can still be undone
            if not entries:
                raise
            damage = str(error)
        return History(tuple(entries), total, verify, damage)

    return reading(context.site, read)


def _entry(home: Home, run: Run) -> HistoryEntry:
    kept = run.snapshot and run.seal and is_intact(home.snapshot(run.snapshot), run.seal)
    return HistoryEntry(
        number=run.number,
        time=run.time,
        command=run.command,
        from_version=run.old,
        to_version=run.new,
        files=run.files,
        snapshot=run.snapshot if kept else None,
        undoes=run.undoes,
        framework=run.framework,
    )
