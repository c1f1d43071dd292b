"""The statements of one value or comment in a data or settings file."""

import re
from collections.abc import Iterator
from typing import Literal

from mosaic_install.remembering import remembered_pieces
from mosaic_install.text.statements.statement import Statement

Address = tuple[str, ...]
Kind = Literal["entry", "code"]

_PART_END = re.compile(r"\n|(?<=[.!?]) +")
_STOP = re.compile(r"[.!?] ")
_FULL_STOP = re.compile(r"[^\W\d][.!?]$")
_LONGEST_LEAD_IN = 200


def value_statements(
    prefix: str, value: str, address: Address, kind: Kind, line: int
) -> list[Statement]:
    """One statement for a value, or for each line and sentence of a long one."""
    if "\n" not in value and not _STOP.search(value):
        return [Statement(address, prefix + value, kind, "", line)]
    parts = [part.strip() for part in _PART_END.split(value) if part.strip()]
    if len(parts) < 2:
        return [Statement(address, prefix + value.strip("\n"), kind, "", line)]
    said = _with_lead_ins(_unwrapped(parts))
    return [Statement(address, prefix + part, "code", "", line) for part in said]


def _unwrapped(parts: list[str]) -> list[str]:
    """Join the lines of a wrapped sentence. Those of a script lead up to no full stop."""
    runs: list[list[str]] = []  # from the last line up
    for part in reversed(parts):
        runs_on = bool(runs) and _FULL_STOP.search(runs[-1][0]) and runs[-1][-1][0].islower()
        if runs_on and part[-1] not in ".!?:":
            runs[-1].append(part)
        else:
            runs.append([part])
    return [" ".join(reversed(run)) for run in reversed(runs)]


def _with_lead_ins(parts: list[str]) -> Iterator[str]:
    """An item of a list says what the line that introduces the list says, too."""
    lead_in = ""
    for part in parts:
        if part.startswith(("- ", "* ")):
            yield lead_in + part
        else:
            lead_in = f"{part[-_LONGEST_LEAD_IN:]} " if part.endswith(":") else ""
            yield part


def comment_statements(comment: str, line: int) -> list[Statement]:
    """A comment's words, whatever its sign. A rule of dashes says nothing.

    Nothing shows which entry a comment is about, so its address is the file.
    """
    return [Statement((), said, "code", "", line) for said in _said_in(comment)]


@remembered_pieces  # most comments are in every version of a file
def _said_in(comment: str) -> tuple[str, ...]:
    rows = [" ".join(row.strip().strip("#;/*!").split()) for row in comment.split("\n") if row]
    return tuple([f"#: {words}" for words in rows if any(map(str.isalnum, words))])
