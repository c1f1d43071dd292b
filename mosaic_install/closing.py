"""Closing the files and processes that a command opened on demand, when that command ends."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

_current: ContextVar[ExitStack | None] = ContextVar("closing", default=None)


@contextmanager
def closing_all() -> Iterator[None]:
    """On the way out, call all that this thread gave to `close_later` meanwhile."""
    with ExitStack() as stack:
        stack.callback(_current.reset, _current.set(stack))
        yield


def close_later(close: Callable[[], object]) -> None:
    if stack := _current.get():
        stack.callback(close)
