"""Progress on stderr: at a terminal, and only once the work has proved to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mosaic_install.cli.terminal import plain

_DELAY = 0.5
_INTERVAL = 0.1


@contextmanager
def progress(wanted: bool) -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function that rewrites one line, which is wiped at the end."""
    due = time.monotonic() + _DELAY
    width = 0

    def show(doing: str, done: int, total: int) -> None:
        nonlocal due, width
        if wanted and time.monotonic() >= due and sys.stderr.isatty():
            line = plain(f"{doing} {done}/{total}" if total else doing)[:79]
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
            due, width = time.monotonic() + _INTERVAL, len(line)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
