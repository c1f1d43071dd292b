"""The largest text that is read closely. Memory grows with its lines and words, not its bytes."""

import re

from mosaic_install.text.formats import LINES, Format

MOST_LINES = 100_000
MOST_WORDS = 300_000
_SORTS = b"".join(
    b"w" if byte.isalnum() else b" " if byte.isspace() else b"."
    for byte in map(int.to_bytes, range(256))
)
"""Sorts bytes into word, space and mark. All outside ASCII are marks, so it finds too many."""


def is_too_large(text: str, form: Format) -> bool:
    if text.count("\n") > MOST_LINES:
        return True
    if len(text) <= MOST_WORDS:
        return False
    sorts = text.encode(errors="replace").translate(_SORTS)
    if 1 + sorts.count(b".") + sorts.count(b".w") + sorts.count(b" w") <= MOST_WORDS:
        return False
    read_at_once = text.split("\n") if form == LINES else [text]
    return any(len(part) > MOST_WORDS and _words(part) > MOST_WORDS for part in read_at_once)


def _words(text: str) -> int:
    """The number of words and marks, counted no further than just past the limit."""
    return re.subn(r"\w+|\S", "", text, count=MOST_WORDS + 1)[1]
