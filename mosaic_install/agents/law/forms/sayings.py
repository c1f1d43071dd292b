"""Cutting Markdown into what it says: sentences, `name: value` lines and table rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.inline import bare, bare_cells, item_depth
from mosaic_install.home.items import REWORDED
from mosaic_install.text.markdown import hashed_heading, indent, unbulleted
from mosaic_install.text.visible import headings, prose_lines

_NEGATION = (
    r"(?i)\b(?:never|not|no|don['’]?ts?|avoid|forbidden|prohibited|banned|ask|bad|wrong"
    r"|mistakes?|violations?|anti-?patterns?)\b"
)
_PERMISSION = (
    r"(?i)^\W*(?:when|for|during)\b|\b(?:may|can|allowed|exceptions|overrides|settings)\W*$"
)
_WHOLE_PAIR = r"[\w.]++(?:-\w++)++ ?[:=] ?\S+"
_LONE_VALUE = r"[`*]*(?:\d+%?|\[?\w+\.[\w.-]+\]?)[`*]*"
"""A number or a clause, which gets its meaning from the heading above it."""


class Saying(NamedTuple):
    line: int
    text: str
    negated: bool
    """Whether a heading or lead-in such as `Never:` may turn it round."""
    titles: tuple[str, ...] = ()
    """For a table row, those of its columns."""


class _Passage(NamedTuple):
    """An item, a paragraph, a row or a heading, on one line."""

    line: int
    depth: int
    words: str


def sayings(text: str) -> Iterator[Saying]:
    """Quotations, comments, code and struck text say nothing."""
    known = headings(text)
    underlined = {each.underline: each for each in known.values() if each.underline}
    outline: dict[int, bool] = {}  # whether the heading at each level negates
    lead_in_depth: int | None = None  # of a lead-in that may negate what is under it
    titles: list[str] = []
    topic = ""
    for passage in _passages(text):
        line, words = passage.line, _unstruck(passage.words)
        level, title = hashed_heading(words)
        if level and re.search(r"[:=] ?\d", title):
            yield Saying(line, title, False)
        # Text that is underlined has been read as a paragraph too: the `---` may be a separator.
        if line in underlined:
            level, title = underlined[line].level, _unstruck(underlined[line].title)
        if level:
            outline = {n: negated for n, negated in outline.items() if n < level}
            outline[level] = bool(re.search(_NEGATION, title.replace(REWORDED, "")))
            lead_in_depth, titles, topic = None, [], title[:80].rstrip(":")
            continue
        if topic and re.fullmatch(_LONE_VALUE, words):
            words = f"{topic}: {words}"
        if lead_in_depth is not None and passage.depth <= lead_in_depth:
            lead_in_depth = None
        negated = any(outline.values()) or lead_in_depth is not None
        if "|" in words:
            titles = titles or [cell.lower() for cell in bare_cells(words)]
            yield Saying(line, words, negated, tuple(titles))
            continue
        titles = []
        for sentence in re.split(r"(?:(?<=[.!?])|(?<=[.!?]\*\*))(?<!e\.g\.) (?=[\w`*\[])", words):
            yield Saying(line, sentence, negated)
        if words.rstrip("*_").endswith(":") and not negated and _may_negate(words):
            lead_in_depth = passage.depth


def _unstruck(words: str) -> str:
    return " ".join(words.split("~~")[::2])


def _may_negate(lead_in: str) -> bool:
    """Any lead-in may, but for one that plainly permits."""
    return bool(re.search(_NEGATION, lead_in) or not re.search(_PERMISSION, lead_in))


def _passages(text: str) -> Iterator[_Passage]:
    words: list[str] = []
    start = depth = 0
    for number, line in prose_lines(text + "\n"):
        content = unbulleted(line) or line.strip()
        is_item = content != line.strip()
        alone = "|" in content or content.startswith(("#", ">"))
        if words and (not content or is_item or alone or _stands_alone(words[-1], content)):
            if not words[0].startswith(">"):
                yield _Passage(start, depth, " ".join(words))
            words = []
        is_indented_code = not (words or depth or is_item) and indent(line) >= 4
        if not content or is_indented_code:
            continue
        if not words:
            start, depth = number, item_depth(line) if is_item else indent(line)
            content = re.sub(r"^\[[ xX]\] ", "", content)
        words.append(content)


def _stands_alone(previous: str, line: str) -> bool:
    """Whether a line is no continuation of the one above: people list settings without bullets."""
    if "|" in previous or previous.startswith("#") or not previous.strip("-="):
        return True
    if not line.strip("-=") or re.fullmatch(_WHOLE_PAIR, bare(line)):
        return True
    if line[0].isupper() and re.fullmatch(_WHOLE_PAIR, bare(previous)):
        return True
    pair = r"[*`_\[]{0,3}[\w .-]{1,60}[*`_\]]{0,3} ?[:=]"
    return bool(re.match(pair, line) and (previous[-1] in ".:" or re.match(pair, previous)))
