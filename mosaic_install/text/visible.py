"""Markdown line by line, as its reader sees it: which lines are code, comments or headings.

Lines count from 1 here, as they do in messages.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from mosaic_install.text.markdown import (
    MARKER,
    closes_fence,
    fence_mark,
    has_fence_marks,
    hashed_heading,
    indent,
    opens_item,
    split,
)

_MOST_MARKERS = 8
"""How many list markers are read on one line, which keeps the cost of a line linear."""
_MAY_UNDERLINE = r"[-=]\s*?(?:\n|$|<!--)"
"""The end of a line that could be an underline once its comments are left out."""
_COMMENT = "<!--"
_QUOTE_MARKS = r"(?m)^(?: {0,3}> ?)+"


class VisibleLine(NamedTuple):
    number: int
    text: str
    """Without its comments and its trailing spaces."""
    fence: str | None = None
    """The backticks or tildes that opened the code fence which it is part of."""


class Heading(NamedTuple):
    level: int
    title: str
    underline: int | None = None
    """The line of its `===` or `---`, if it has one in place of hashes."""


def visible_lines(text: str) -> Iterator[VisibleLine]:
    return (line for line, _ in _lines_and_open_marks(text))


def open_marks(parts: Sequence[str]) -> list[str | None]:
    """The mark of the fence or comment that is open at the end of each part of a text.

    Each part is whole lines. A fence in a quotation counts too.
    """
    unquoted = re.sub(_QUOTE_MARKS, "", "".join(parts))
    marks = [None, *(mark for _, mark in _lines_and_open_marks(unquoted))]
    return [marks[end] for end in accumulate(part.count("\n") for part in parts)]


def is_fence(mark: str | None) -> bool:
    return mark not in (None, _COMMENT)


def _lines_and_open_marks(text: str) -> Iterator[tuple[VisibleLine, str | None]]:
    lines = text.split("\n")
    last_close = max((i for i, line in enumerate(lines) if "-->" in line), default=-1)
    has_fences = has_fence_marks(text)
    margins: list[int] = []
    fence, fence_end, in_comment = None, 0, False
    for index, line in enumerate(lines):
        if in_comment:
            in_comment, line = "-->" not in line, line.partition("-->")[2]
        elif has_fences and index >= fence_end:
            margins = _margins(line, margins)
            fence, fence_end = _fence_at(lines, index, margins[-1] if margins else 0)
        if not fence and "<!--" in line:
            line, in_comment = _without_comments(line, can_close=index < last_close)
        open_fence = fence if index + 1 < fence_end else None
        yield VisibleLine(index + 1, line.rstrip(), fence), _COMMENT if in_comment else open_fence


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line's number and visible text. A line of code is blank."""
    return ((line.number, "" if line.fence else line.text) for line in visible_lines(text))


def prose(text: str) -> str:
    """The text without its code and comments. Every other line keeps its number."""
    return "\n".join(line for _, line in prose_lines(text))


def headings(text: str) -> dict[int, Heading]:
    """Each heading by the line that it starts on, whether it is inside a list item or not."""
    found = underlined_headings(text)
    for number, line in prose_lines(text):
        level, title = hashed_heading(line)
        if level:
            found[number] = Heading(level, title)
    return found


def underlined_headings(text: str) -> dict[int, Heading]:
    if not re.search(_MAY_UNDERLINE, text):  # few texts have any, and splitting is slow
        return {}
    visible = prose(text)
    body = visible.lstrip("\n")  # front matter may have blank lines above it
    first = len(visible) - len(body) + 1
    return {
        first + block.start: Heading(block.level, block.title, first + block.end - 1)
        for block in split(body)
        if block.level and not hashed_heading(block.text)[0]
    }


def missing_fence(text: str) -> str | None:
    """The line that closes a code fence which the text leaves open for all that follows it."""
    if not has_fence_marks(text):
        return None
    *_, following = visible_lines(f"{text}\n\nfollowing")
    return following.fence


def _margins(line: str, before: list[int]) -> list[int]:
    """The column at which the text of each list item starts, for the items that a line is in."""
    if not line.strip():
        return before
    depth = indent(line)
    still_open = [margin for margin in before if margin <= depth]
    return still_open + [_column(line, end) for end in _marker_ends(line)]


def _marker_ends(line: str) -> list[int]:
    """Where each of the list markers that open a line ends: `- 1. text` has two."""
    ends: list[int] = []
    marker = re.compile(MARKER)
    found = marker.match(line)
    while found and len(ends) < _MOST_MARKERS:
        ends.append(found.end())
        found = marker.match(line, found.end())
    return ends


def _column(line: str, position: int) -> int:
    return len(line[:position].expandtabs(4))


def _fence_at(lines: list[str], start: int, margin: int) -> tuple[str | None, int]:
    """The mark of the code fence that opens on a line, and the index of the line after it.

    A fence that is not closed ends with the list item that it is in, whose text starts at `margin`.
    Code pasted into an item without its indent stays code, if it closes before the next item.
    """
    line = lines[start]
    if not has_fence_marks(line):
        return None, 0
    position = max(_marker_ends(line), default=0)
    mark = fence_mark(line[position:])
    if not mark:
        return None, 0
    column = _column(line, line.index(mark, position))
    if column >= margin + 4:  # indented code, which ends with its indent
        margin += 4
    item_end = None
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if item_end is None and line.strip() and indent(line) < margin:
            item_end = index
        if closes_fence(line, mark, column) and (item_end is None or indent(line) == column):
            return mark, index + 1
        if item_end is not None and (fence_mark(line) or opens_item(line)):
            break
    return mark, item_end or len(lines)


def _without_comments(line: str, can_close: bool) -> tuple[str, bool]:
    """A line's visible text, and whether it leaves a comment open."""
    *closed, rest = line.split("-->")
    kept = [piece.partition("<!--")[0] if "<!--" in piece else f"{piece}-->" for piece in closed]
    before, opening, _ = rest.partition("<!--")
    opens = bool(opening) and can_close and before.count("`") % 2 == 0
    return "".join(kept) + (before if opens else rest), opens
