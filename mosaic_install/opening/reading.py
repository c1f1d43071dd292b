"""Reading a home without a lock, while another run may be writing to it."""

import os
from collections.abc import Callable
from typing import TypeVar

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.files import read_node
from mosaic_install.home.paths import HEAD, JOURNAL, LOCAL
from mosaic_install.home.site import Site
from mosaic_install.home.state_folder import entered
from mosaic_install.home.view import Home
from mosaic_install.opening.stored import load_record

Result = TypeVar("Result")


def open_home(site: Site) -> Home:
    """The home as it is on the disk. Only for whoever holds its lock, or has it to themselves."""
    return Home(site, load_record)


def reading(site: Site, function: Callable[[Home], Result]) -> Result:
    """Call `function` on the home as one run left it, again if another commits meanwhile."""
    with entered(site):
        while True:
            start = _generation(site)
            try:
                result = function(_view(site))
            except (MosaicError, OSError):
                if _generation(site) == start:
                    raise
            else:
                if _generation(site) == start:
                    return result


def _view(site: Site) -> Home:
    if probes.exists(site.place(JOURNAL)):
        from mosaic_install.home.codec.journal import load_journal
        from mosaic_install.home.unfinished import Unfinished

        if journal := load_journal(site):
            return Unfinished(site, load_record, journal)
    return open_home(site)


def _generation(site: Site) -> object:
    """A value that changes when a run commits, finishes or undoes itself."""
    try:
        # The folder's time betrays a journal that came and went.
        moved = os.stat(site.place(LOCAL)).st_mtime_ns
    except OSError:
        return None
    unfinished = probes.exists(site.place(JOURNAL))
    return moved, unfinished, read_node(site.place(HEAD), HEAD)
