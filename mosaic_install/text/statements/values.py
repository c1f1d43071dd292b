"""The statements of one value or comment in a data or settings file."""

import re
from typing import Literal

from mosaic_install.text.statements.statement import Statement

Address = tuple[str, ...]
Kind = Literal["entry", "code"]

_PART_END = re.compile(r"\n|(?<=[.!?]) +")


def value_statements(
    prefix: str, value: str, address: Address, kind: Kind, line: int
) -> list[Statement]:
    """One statement for a value, or for each line and sentence of a long one."""
    if not _PART_END.search(value):
        return [Statement(address, prefix + value, kind, "", line)]
    parts = [part.strip() for part in _PART_END.split(value) if part.strip()]
    if len(parts) < 2:
        return [Statement(address, prefix + value.strip("\n"), kind, "", line)]
    return [Statement(address, prefix + part, "code", "", line) for part in parts]


def comment_statements(comment: str, line: int) -> list[Statement]:
    """A comment's words, whatever its sign. A rule of dashes says nothing.

    Nothing shows which entry a comment is about, so its address is the file.
    """
    rows = (" ".join(row.strip().strip("#;/*!").split()) for row in comment.split("\n"))
    return [
        Statement((), f"#: {words}", "code", "", line)
        for words in rows
        if any(map(str.isalnum, words))
    ]
