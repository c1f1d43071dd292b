"""Cutting Markdown into what it states: sentences, `name: value` lines and table rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.contract.markdown import bare, cells, heading, spoken_lines, unbulleted
from mosaic_install.text.markdown import indent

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


class Statement(NamedTuple):
    line: int
    text: str
    negated: bool
    """Whether a heading or lead-in such as `Never:` may turn it round."""
    titles: tuple[str, ...] = ()
    """For a table row, those of its columns."""


def statements(text: str) -> Iterator[Statement]:
    """Quotations, comments, code and struck text state nothing."""
    outline: dict[int, bool] = {}
    lead_in: tuple[int, bool] | None = None
    titles: list[str] = []
    topic = ""
    for line, depth, words in _passages(text):
        words = " ".join(words.split("~~")[::2])
        level, title = heading(words)
        if level:
            outline = {n: negated for n, negated in outline.items() if n < level}
            outline[level] = bool(re.search(_NEGATION, title.partition(" (reworded")[0]))
            lead_in, titles, topic = None, [], title[:80].rstrip(":")
            if re.search(r"[:=] ?\d", title):
                yield Statement(line, title, False)
            continue
        if topic and re.fullmatch(_LONE_VALUE, words):
            words = f"{topic}: {words}"
        if lead_in and depth <= lead_in[0]:
            lead_in = None
        negated = any(outline.values()) or bool(lead_in and lead_in[1])
        if "|" in words:
            titles = titles or [cell.lower() for cell in cells(words)]
            yield Statement(line, words, negated, tuple(titles))
            continue
        titles = []
        for sentence in re.split(r"(?:(?<=[.!?])|(?<=[.!?]\*\*))(?<!e\.g\.) (?=[\w`*\[])", words):
            yield Statement(line, sentence, negated)
        if words.rstrip("*_").endswith(":") and not negated:
            lead_in = depth, bool(re.search(_NEGATION, words) or not re.search(_PERMISSION, words))


def _passages(text: str) -> Iterator[tuple[int, int, str]]:
    """Items and paragraphs on one line each, with their line and depth. A paragraph's is 0."""
    words: list[str] = []
    start = depth = 0
    for number, line in spoken_lines(text + "\n"):
        content = unbulleted(line) or line.strip()
        is_item = content != line.strip()
        alone = "|" in content or content.startswith(("#", ">"))
        if words and (not content or is_item or alone or _stands_alone(words[-1], content)):
            if not words[0].startswith(">"):
                yield start, depth, " ".join(words)
            words = []
        if not content or (not words and not depth and indent(line) >= 4 and not is_item):
            continue
        if not words:
            start, depth = number, indent(line) + is_item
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
