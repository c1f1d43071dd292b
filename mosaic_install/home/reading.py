"""Reading a home without a lock, while another run may be writing to it."""

import os
from collections.abc import Callable
from typing import TypeVar

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.files import read_node
from mosaic_install.home.paths import HEAD, JOURNAL, LOCAL
from mosaic_install.home.view import Home

Result = TypeVar("Result")


def reading(root: str, function: Callable[[Home], Result]) -> Result:
    """Call `function` on the home as one run left it, again if another commits meanwhile."""
    while True:
        start = _generation(root)
        try:
            result = function(_view(root))
        except (MosaicError, OSError):
            if _generation(root) == start:
                raise
        else:
            if _generation(root) == start:
                return result


def _view(root: str) -> Home:
    if probes.exists(os.path.join(root, JOURNAL)):
        from mosaic_install.home.codec.journal import load_journal
        from mosaic_install.home.unfinished import Unfinished

        if journal := load_journal(root):
            return Unfinished(root, journal)
    return Home(root)


def _generation(root: str) -> object:
    """A value that changes when a run commits, finishes or undoes itself."""
    try:
        # The folder's time betrays a journal that came and went.
        moved = os.stat(os.path.join(root, LOCAL)).st_mtime_ns
    except OSError:
        return None
    unfinished = probes.exists(os.path.join(root, JOURNAL))
    return moved, unfinished, read_node(os.path.join(root, HEAD), HEAD)
