"""Asking several frameworks' sources at once, so that the wait is that for the slowest."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from copy import copy
from functools import partial
from queue import SimpleQueue
from threading import Semaphore, Thread

from mosaic_install.errors import MosaicError, io_failure
from mosaic_install.home.view import Home
from mosaic_install.sources.naming import location_of
from mosaic_install.sources.origin import Fetching, LoginRefused, SourceOptions
from mosaic_install.sources.source import Source, open_source

Opened = dict[str, Source | MosaicError]
"""Each framework's source, or why it cannot be read."""

_AT_ONCE = 32


def open_all(home: Home, names: Sequence[str], fetching: Fetching) -> Opened:
    """Whatever may ask the user a question comes afterwards, one at a time."""
    silent = copy(fetching)  # it shares what has been fetched
    silent.may_ask, silent.progress = False, lambda *_: None
    by_place: dict[str, list[str]] = {}  # two fetches into one clone would get in each other's way
    for name in names:
        view = home.apart(name)
        if "run" not in view.installed().source:  # an installer may need approval
            by_place.setdefault(location_of(view) or name, []).append(name)
    opened: Opened = {}
    for found in _side_by_side([partial(_open, home, each, silent) for each in by_place.values()]):
        opened |= found
        fetching.progress("Asking the sources", len(opened), len(names))
    left = [name for name in names if name not in opened]
    if fetching.may_ask:
        left += (name for name, found in opened.items() if isinstance(found, LoginRefused))
    opened |= _open(home, left, fetching)
    return {name: opened[name] for name in names}


def _open(home: Home, names: Sequence[str], fetching: Fetching) -> Opened:
    opened: Opened = {}
    for name in names:
        try:
            opened[name] = open_source(home.apart(name), SourceOptions(), fetching)
        except MosaicError as error:
            opened[name] = error
        except OSError as error:
            opened[name] = io_failure(error)
    return opened


def _side_by_side(jobs: Sequence[Callable[[], Opened]]) -> Iterator[Opened]:
    """Each job's result as it comes. An executor's threads would keep Ctrl-C waiting for them."""
    results: SimpleQueue[Opened | Exception] = SimpleQueue()
    turns = Semaphore(_AT_ONCE)

    def work(job: Callable[[], Opened]) -> None:
        with turns:
            try:
                results.put(job())
            except Exception as error:
                results.put(error)

    for job in jobs:
        Thread(target=copy_context().run, args=(work, job), daemon=True).start()
    for _ in jobs:
        if isinstance(result := results.get(), Exception):
            raise result
        yield result
