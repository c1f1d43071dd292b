"""Which runs a rollback goes back through."""

import itertools
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home import history
from mosaic_install.home.paths import SNAPSHOT_PREFIX
from mosaic_install.home.run import Run
from mosaic_install.home.view import Home


class RunToUndo(NamedTuple):
    run: Run
    name_is_reused: bool
    """Its snapshot was pruned, and a later one has that name."""


def runs_to_undo(home: Home, name: str | None) -> list[RunToUndo]:
    """Newest first, back to the run that made the snapshot `name`, or to the last upgrade.

    A rollback and the runs that it undid cancel out.
    """
    target = 0 if name is None else _maker(home, name)
    found: list[RunToUndo] = []
    undone_from = None
    later_names = set()
    for run in history.runs(home):
        if undone_from is None or run.number < undone_from:
            if run.undoes and run.undoes >= target:
                undone_from = run.undoes
            else:
                found.append(RunToUndo(run, run.snapshot in later_names))
                if name is None and run.role == "milestone":
                    if run.snapshot:
                        return found
                    break
        if run.number == target:
            return found
        later_names.add(run.snapshot)
    if not home.record.installs and not any(history.runs(home)):
        raise MosaicError("no-snapshot", f"There is no upgrade to undo. {home.how_to_start()}")
    raise _no_upgrade_left(home, found)


def _no_upgrade_left(home: Home, others: list[RunToUndo]) -> MosaicError:
    advice = f"`{home.command('history')}` lists its runs."
    for run, name_is_reused in others:
        if run.snapshot and not name_is_reused and home.is_folder(run.snapshot):
            undo = home.command("rollback", run.snapshot)
            advice += f" To undo the {run.command} of {run.time}, run `{undo}`."
            break
    if home.record.installs:
        advice += f" To take out what was installed, run `{home.command('uninstall')}`."
    return MosaicError("no-snapshot", f"{home.root} has no upgrade left to undo. {advice}")


def _maker(home: Home, name: str) -> int:
    """The number of the run that made a snapshot. A recovery is part of the run before it."""
    for run in itertools.dropwhile(lambda run: run.snapshot != name, history.runs(home)):
        if run.role != "recovery":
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
        f"Run `{home.command('history')}` to see those that it has.",
    )
