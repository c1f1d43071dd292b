"""What every reader of a data file gives: its values, and where each of them is written."""

import json
import re
from typing import NamedTuple

MAX_DEPTH = 100

Data = str | list["Data"] | dict[str, "Data"]
"""Equal for equal values, however they are written. Numbers and truth values stay as text."""

_LIKE_NO_STRING = re.compile(
    r"""[-+]?[\d._]+|true|false|yes|no|on|off|null|~||["*!&][\w-]+""", re.IGNORECASE
)


class Span(NamedTuple):
    """Where an entry is written. It starts at its key, or at its dash in a YAML list."""

    key: str
    start: int
    end: int
    data: Data
    children: tuple["Span", ...] = ()
    commas: bool = False
    """It has brackets and commas, as against one entry a line."""
    table: tuple[str, ...] = ()
    """The key path in a TOML table's header."""
    marks: str = ""
    """The anchor and tag of a YAML map or list."""


class Comment(NamedTuple):
    start: int
    text: str


class Document(NamedTuple):
    data: Data
    root: Span
    comments: tuple[Comment, ...]
    extensions: int = 0
    """How far it goes beyond what every program reads: 1 for TOML 1.1 or JSONC, 2 for JSON5."""
    is_stream: bool = False
    """It is several YAML documents, and `data` lists them."""


def string(value: str) -> str:
    """A quoted string as data. It keeps quotes only where it would be something else without."""
    return f'"{value}"' if _LIKE_NO_STRING.fullmatch(value) else value


def container(
    start: int, end: int, children: list[Span], is_map: bool, commas: bool, key: str = ""
) -> Span:
    if not is_map:
        return Span(key, start, end, [child.data for child in children], tuple(children), commas)
    data = {child.key: child.data for child in children}
    if len(data) < len(children):
        raise ValueError("a key is doubled")
    return Span(key, start, end, data, tuple(children), commas)


def comments_in(text: str, strings: str, comment: str) -> tuple[Comment, ...]:
    """The comments outside of strings, given a pattern for each."""
    found = re.finditer(f"{strings}|({comment})", text)
    return tuple(Comment(match.start(), match[1]) for match in found if match[1])


def fingerprint(data: Data) -> str:
    """The same text for equal data."""
    return data if isinstance(data, str) else json.dumps(data, sort_keys=True)
