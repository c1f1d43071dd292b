"""Progress on stderr: at a terminal, and only once the work has proved to be long."""

import sys
import time

from mosaic_install.cli.terminal import plain
from mosaic_install.system.streams import is_terminal

_DELAY = 0.5
_INTERVAL = 0.1


class ProgressLine:
    """One line, which each step rewrites."""

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted
        self._due = time.monotonic() + _DELAY
        self._width = 0

    def show(self, doing: str, done: int, total: int) -> None:
        if self._wanted and time.monotonic() >= self._due and is_terminal(sys.stderr):
            line = plain(f"{doing} {done}/{total}" if total else doing)[:79]
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._due, self._width = time.monotonic() + _INTERVAL, len(line)

    def wipe(self) -> None:
        """Make way for a question, a report or an error."""
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
