"""Which runs a rollback goes back through."""

import itertools

from mosaic_install.errors import MosaicError
from mosaic_install.home import history
from mosaic_install.home.history import Run
from mosaic_install.home.paths import SNAPSHOT_PREFIX
from mosaic_install.home.view import Home


def runs_to_undo(home: Home, name: str | None) -> list[Run]:
    """Newest first, back to the run that made the snapshot `name`, or to the last upgrade.

    A rollback and the runs that it undid cancel out.
    """
    target = 0 if name is None else _maker(home, name)
    found: list[Run] = []
    undone_from = None
    names = set()
    for run in history.runs(home):
        if run.snapshot in names:  # it was pruned, and a later one has its name
            run = run._replace(seal=None)
        names.add(run.snapshot)
        if undone_from is None or run.number < undone_from:
            if run.undoes and run.undoes >= target:
                undone_from = run.undoes
            else:
                found.append(run)
                if not target and run.command in history.MILESTONES:
                    if run.snapshot:
                        return found
                    break
        if run.number == target:
            return found
    raise MosaicError(
        "no-snapshot",
        f"{home.root} has no upgrade left to undo. To undo another run, find it with "
        "`mosaic history`, then run `mosaic rollback SNAPSHOT`.",
    )


def _maker(home: Home, name: str) -> int:
    """The number of the run that made a snapshot. A recovery is part of the run before it."""
    for run in itertools.dropwhile(lambda run: run.snapshot != name, history.runs(home)):
        if run.command != history.RECOVERY:
            return run.number
    if name.startswith(SNAPSHOT_PREFIX) and home.is_folder(name):
        raise MosaicError(
            "no-snapshot",
            f"{home.snapshot(name)} is not in this machine's history, so it cannot be checked or "
            "undone. Nothing was changed. Copy what you need from it by hand.",
        )
    raise MosaicError(
        "no-snapshot",
        f"The history of {home.root} has no snapshot named {name}. "
        "Run `mosaic history` to see those that it has.",
    )
