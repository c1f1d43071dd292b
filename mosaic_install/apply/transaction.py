"""The one way that a home changes: plan, check, and unless that is all, write."""

import os

from mosaic_install.apply.prepare import Planner, Progress, prepare
from mosaic_install.home.paths import JOURNAL, LOCAL, LOCK, STAGE_PREFIX
from mosaic_install.home.site import Site
from mosaic_install.home.state_folder import entered
from mosaic_install.opening.reading import reading
from mosaic_install.plan.model import Plan

_TRACES = (JOURNAL, LOCK, f"{LOCAL}/{STAGE_PREFIX}")
"""Of another run that is at work, or has died and left something to clear away."""


def transact(
    site: Site, planner: Planner, dry_run: bool, progress: Progress = lambda *_: None
) -> tuple[Plan, str | None]:
    """Carry out a planner's Plan. Returns it, and the name of the snapshot if one was made.

    The planner is called again whenever the home turns out to have changed under it.
    """
    first = None
    if dry_run or not _holds(site, JOURNAL):
        first = reading(site, lambda home: prepare(home, planner))
        if dry_run or (first.plan.is_empty and not _holds(site, *_TRACES)):
            return first.plan, None
    from mosaic_install.apply.writer import write

    with entered(site):
        return write(site, planner, first, progress)


def _holds(site: Site, *prefixes: str) -> bool:
    try:
        return any(f"{LOCAL}/{name}".startswith(prefixes) for name in os.listdir(site.place(LOCAL)))
    except OSError:
        return False
