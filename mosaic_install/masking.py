"""The one place where secrets are taken out of what a command returns or raises.

Whatever learns of a secret calls `remember`. The API's boundary then masks it everywhere.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from mosaic_install.errors import MosaicError
from mosaic_install.remembering import remembered

Value = TypeVar("Value")

_secrets: ContextVar[dict[str, str] | None] = ContextVar("secrets", default=None)

_NAMES = {
    *("path", "from_path", "from", "to", "home", "snapshot", "next", "command", "env", "seen"),
    *("framework", "name", "key", "number", "kind", "action", "owner", "form"),
    *("version", "from_version", "to_version"),
}
"""Fields that programs act on. No answer is ever filled into one, so a match is chance."""
_ESCAPED = "\\s\\\\'\"`$%&<>{};\x7f-\x9f\ufeff"
"""The characters that some format escapes."""
_ESCAPE = r"""\\x20|\\u[0-9a-f]{4}|&#?\w{2,4};|[\\'"]|(?<=\\)[nt]"""
_SHORT = 4
"""A shorter secret is masked only as a whole word."""
_LONG_LINE = 8
"""From this length on, one line of a secret is masked on its own."""
_MOST_ESCAPES = 100
"""How many escapes and spaces one character of a secret may have become."""


class _Part(NamedTuple):
    """A secret, or a line of one."""

    key: str
    pattern: str
    clue: str
    """Its longest stretch that no format escapes, which is far quicker to look for."""


def remember(key: str, secret: str) -> None:
    known = _secrets.get()
    if known is not None and secret.strip():
        known.setdefault(secret, key)


@contextmanager
def masking() -> Iterator[None]:
    """Collect secrets for `masked`, and mask an error on its way out. It may be nested."""
    outer = _secrets.get()
    token = _secrets.set({} if outer is None else outer)
    try:
        yield
    except MosaicError as error:
        error.args = (masked(str(error)),)
        error.summary, error.details = masked(error.summary), masked(error.details)
        raise
    finally:
        _secrets.reset(token)


def masked(value: Value) -> Value:
    """With `[secret KEY]` for each secret in its texts. Bytes are a file's content, and stay."""
    known = _secrets.get()
    if not known:
        return value
    parts = _all_parts(tuple(known.items()))

    def walk(each: Any, field: str = "") -> Any:
        if field in _NAMES:
            return each
        if isinstance(each, str) and field == "json":  # each of its texts, so that it stays JSON
            return json.dumps(walk(json.loads(each)))
        if isinstance(each, str):
            return _masked_text(each, parts)
        if hasattr(each, "_fields"):
            return each._make(map(walk, each, each._fields))
        if isinstance(each, tuple | list):
            return type(each)(map(walk, each))
        if isinstance(each, Mapping):
            items = {name: walk(item, name) for name, item in each.items()}
            return items if isinstance(each, dict) else MappingProxyType(items)
        return each

    result: Value = walk(value)
    return result


def _masked_text(text: str, parts: Sequence[_Part]) -> str:
    folded = text.lower()
    present = [part for part in parts if part.clue in folded]
    if not present:
        return text

    def mask(found: re.Match[str]) -> str:
        return f"[secret {present[found.lastindex - 1].key}]" if found.lastindex else found[0]

    # A mask matches first, so that masking twice changes nothing.
    patterns = [r"\[secret \w+\]", *(f"({part.pattern})" for part in present)]
    return re.sub("|".join(patterns), mask, text, flags=re.IGNORECASE)


def has_secret(text: str) -> bool:
    return masked(text) != text


@remembered(1)
def _all_parts(known: tuple[tuple[str, str], ...]) -> list[_Part]:
    """Longest first, since one may hold another."""
    keys = {part: key for secret, key in known for part in _parts(secret)}
    return [
        _Part(keys[part], spellings(part), max(re.split(f"[{_ESCAPED}]", part.lower()), key=len))
        for part in sorted(keys, key=len, reverse=True)
    ]


def _parts(secret: str) -> list[str]:
    """A diff may show just some of its lines, and a heading is quoted without Markdown's marks."""
    lines = [line.strip() for line in secret.split("\n")]
    lines += [re.sub(r"[*`]|__", "", line).strip("_") for line in lines]
    return [secret.strip(), *(line for line in lines if len(line) >= _LONG_LINE)]


def spellings(secret: str) -> str:
    """A pattern for a secret, however often and for whichever formats it has been escaped."""
    runs = re.split(f"([{_ESCAPED}]+)", secret)
    pattern = "".join(_escaped(run) if n % 2 else re.escape(run) for n, run in enumerate(runs))
    if not re.search(r"""['"]""", secret):  # then those around it are the file's own
        pattern = rf"""(?!['"]){pattern}(?<!['"])"""
    return rf"(?<!\w){pattern}(?!\w)" if len(secret) < _SHORT else pattern


def _escaped(run: str) -> str:
    """Its characters in any order, among escapes, margins and a diff's signs."""
    spacing = r"|\s|(?<=\n)[+-]" if re.search(r"\s", run) else ""
    fewest, most = max(1, len("".join(run.split()))), len(run) * _MOST_ESCAPES
    return f"(?>{_ESCAPE}|[{re.escape(run)}]{spacing}){{{fewest},{most}}}"
