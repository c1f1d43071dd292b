"""The answers that a spelling may stand for. Writing each of them again shows which it is."""

import html
import json
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress

_UNDOINGS: tuple[Callable[[str], str], ...] = (
    lambda text: str(json.loads(f'"{text}"')),
    lambda text: " ".join(shlex.split(text)),
    lambda text: re.sub(r"\\(.)", r"\1", text.replace(r"\x20", " ")),
    lambda text: text.replace("'\\''", "'"),
    lambda text: text.replace("''", "'"),
    lambda text: text.replace("%%", "%").replace("$$", "$"),
    lambda text: re.sub(r"^\$HOME|^%h", "~", text),
    html.unescape,
)


def readings(spelling: str) -> list[str]:
    """Shortest first. A command in a string has been quoted twice."""
    once = set(_undone(spelling))
    twice = {reading for each in once for reading in _undone(each)}
    return sorted({spelling, *once, *twice}, key=lambda reading: (len(reading), reading))


def _undone(text: str) -> Iterator[str]:
    for undo in _UNDOINGS:
        with suppress(ValueError):
            yield undo(text)
