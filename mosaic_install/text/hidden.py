"""Characters that a program reads and a person does not see."""

import re
from collections.abc import Iterator

_SHAPING = "\u061c\u180b-\u180f\u200c-\u200f\ufe00-\ufe0f\U000e0100-\U000e01ef"
"""Joiners, direction marks and variation selectors, which some scripts and emoji need."""
_RUN = re.compile(
    f"[{_SHAPING}\x80-\x9f\xad\u034f\u115f\u1160\u17b4\u17b5\u200b\u202a-\u202e\u2060-\u206f\u3164"
    "\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_SHAPES_ONE = re.compile(f"[{_SHAPING}]|\ufe0f\u200d")
_REGION_OF_FLAG = re.compile("[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,6}\U000e007f")
_ASCII = bytes(range(128))
_BLACK_FLAG = "\U0001f3f4"
_KEYCAP = "\u20e3"


def may_hide(data: bytes) -> bool:
    """A quick test of a file, which looks only at its few bytes outside ASCII."""
    rest = data.translate(None, _ASCII)
    is_utf16 = b"\xff" in rest[:2]
    return is_utf16 or bool(_RUN.search(rest.decode(errors="ignore")))


def hidden_runs(text: str) -> Iterator[re.Match[str]]:
    """Each stretch of invisible characters, but for those that shape the one before them."""
    return (run for run in _RUN.finditer(text) if not _is_ordinary(run))


def revealed(text: str) -> str:
    """The text with its hidden characters spelled out."""
    return _RUN.sub(lambda run: run[0] if _is_ordinary(run) else ascii(run[0])[1:-1], text)


def _is_ordinary(run: re.Match[str]) -> bool:
    before = run.string[max(run.start() - 1, 0) : run.start()]
    if before == _BLACK_FLAG and _REGION_OF_FLAG.fullmatch(run[0]):
        return True
    has_base = not before.isascii() or run.string.startswith(_KEYCAP, run.end())
    return has_base and bool(_SHAPES_ONE.fullmatch(run[0]))
