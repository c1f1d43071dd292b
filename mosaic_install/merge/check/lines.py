"""Quick questions about lines, which several rules ask of the same texts."""

import re

from mosaic_install.remembering import remembered

BOUNDARY = r"\n[ \t]*+(</?[A-Za-z][^<>\n]*+>|:::.*|\{%[^%\n]*+%\})[ \t]*(?=\n)"
"""A line that may open or close a tag, a `:::` block or a template's condition."""


def has_boundaries(texts: list[str]) -> bool:
    with_signs = (text for text in texts if "<" in text or "%" in text or ":::" in text)
    return any(re.search(BOUNDARY, "\n" + text) for text in with_signs)


@remembered(8)
def only_in(text: str, other: str) -> frozenset[str]:
    return _lines(text) - _lines(other)


@remembered(4)
def _lines(text: str) -> frozenset[str]:
    return frozenset(text.split("\n"))
