"""Cut Markdown at its headings, reading as little of it as that takes.

Versions of a file share most of their passages, so what is learnt about one is kept.
"""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from mosaic_install.remembering import remembered, remembered_pieces
from mosaic_install.text import markdown

_HASHED_HEADING = re.compile(r"\n(?=#{1,6} )")
_OTHER_HEADING = re.compile(r"\n {0,3}(?:#|=+[ \t]*\n|-+[ \t]*\n)")
# `re` compiles these on first use, and many files need neither.
_PLAIN_FENCE = r"\n\n```[^`\n]*+\n(?>(?![ \t]*```).*+\n)*+```(?=\n)"
_OPEN_COMMENT = r"<!--(?!.{0,200}-->)"


class Passage(NamedTuple):
    """A heading and the text down to the next one, of any level. The first may have no heading."""

    level: int
    title: str
    heading: str
    body: str


@remembered(8)
def passages(text: str) -> tuple[Passage, ...]:
    """The passages of a text that ends in a newline. Their headings and bodies hold all of it."""
    ends = [match.end() for match in _HASHED_HEADING.finditer(text)] + [len(text)]
    found: list[Passage] = []
    start = index = 0
    reach = 1
    while index < len(ends):
        cut, is_closed = _cut(text[start : ends[index]])
        if is_closed or index == len(ends) - 1:
            found += cut
            start, index, reach = ends[index], index + 1, 1
        else:
            # What looked like a heading is in a fence. Doubling the reach keeps the time linear.
            index, reach = min(index + reach, len(ends) - 1), 2 * reach
    return tuple(found)


def with_titles(found: Iterable[Passage]) -> list[tuple[tuple[str, ...], Passage]]:
    """Each passage, with the titles that enclose it and then its own."""
    result = []
    levels: list[int] = []
    titles: tuple[str, ...] = ()
    for passage in found:
        if passage.level:
            while levels and levels[-1] >= passage.level:
                levels.pop()
            titles = (*titles[: len(levels)], passage.title)
            levels.append(passage.level)
        result.append((titles, passage))
    return result


@remembered_pieces
def _cut(text: str) -> tuple[tuple[Passage, ...], bool]:
    """The passages, and whether a heading may follow: no fence, comment or front matter is open."""
    first, newline, rest = text.partition("\n")
    bare = re.sub(_PLAIN_FENCE, "\n", text) if "`" in text else text
    if not (text.startswith("---") or _may_hide_headings(bare) or _OTHER_HEADING.search(bare)):
        level, title = markdown.hashed_heading(first)
        return (
            Passage(level, title, first + newline, rest) if level else Passage(0, "", "", text),
        ), True
    lines = [line + "\n" for line in text.removesuffix("\n").split("\n")]
    *blocks, last = markdown.split("".join(lines) + "# end")
    top = markdown.Block("heading", "", 0, 0)
    headings = [top, *(block for block in blocks if block.level), top._replace(start=len(lines))]
    cut = (
        Passage(
            block.level,
            block.title,
            "".join(lines[block.start : block.end]),
            "".join(lines[block.end : below.start]),
        )
        for block, below in pairwise(headings)
        if below.start
    )
    in_comment = text.rfind("<!--") > text.rfind("-->")
    in_front = first.rstrip() == "---" and "\n---" not in text and "\n..." not in text
    return tuple(cut), bool(last.level) and not in_comment and not in_front


def _may_hide_headings(text: str) -> bool:
    """Whether it has a fence or an open comment. A lone sign is far quicker to seek than those."""
    return (
        ("`" in text and "```" in text)
        or ("~" in text and "~~~" in text)
        or ("<" in text and re.search(_OPEN_COMMENT, text) is not None)
    )
