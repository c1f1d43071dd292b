"""Cutting Markdown into what it says: sentences, `name: value` lines and table rows.

All that a reader can see is in some saying, so that nothing goes unnoticed.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.inline import bare, bare_cells
from mosaic_install.home.items import REWORDED
from mosaic_install.text.markdown import hashed_heading, indent, unbulleted
from mosaic_install.text.visible import underlined_headings, visible_lines

_PROHIBITION = (
    r"\b(?:never|not|don['’]?ts?|avoid|forbidden|prohibited|banned|rejected|ask\b.* (?:to|first))"
    r"(?: allowed| (?:to )?do(?: th\w+| any)?(?: \w+){0,3})?\W*$"
)
"""The end of a heading or a lead-in whose items say what must not be done."""
_ONE_PROJECT = r"\b(?:project|repo|repository)\b(?! (?:setting|standard|rule|default|polic))"
_PROJECTS = r"\b(?:projects|repos|repositories)\b"
_EVERY = r"\b(?:all|any|each|every)\b"
_WHOLE_PAIR = r"[\w.]++(?>-\w++)++ ?[:=] ?\S+"
_SENTENCE_END = r" (?:(?<=[.!?] )|(?<=[.!?]\*\* ))(?<!e\.g\. )(?=[\w`*\[])"
_OTHER_BULLET = r"^(?:[•◦▪‣·–—]|\[[ xX]\]) "
_STRUCK = r"~~[^~]*+~~"
_LABEL_LENGTH = 120
_DEEPEST = 12


class Saying(NamedTuple):
    line: int
    text: str
    under: tuple[str, ...] = ()
    """The headings, lead-ins and items that enclose it, in lower case."""
    opening: str = ""
    """The first sentence of its paragraph or item, unless it is that one."""
    titles: tuple[str, ...] = ()
    """For a table row, those of its columns."""
    is_quoted: bool = False
    """Code and quotations show an entry without making one."""

    @property
    def is_forbidden(self) -> bool:
        """Whether it is an item of a list such as `Never:`."""
        return any(re.search(_PROHIBITION, label) for label in self.under)

    @property
    def is_of_one_project(self) -> bool:
        """Whether it stands under `Project X`, or under something that is under `Projects`."""
        labels = [label for label in self.under if not re.search(_EVERY, label)]
        return any(re.search(_ONE_PROJECT, label) for label in labels) or any(
            re.search(_PROJECTS, label) for label in labels[:-1]
        )


class _Passage(NamedTuple):
    """An item, a paragraph, a row, a heading or a line of code, on one line."""

    line: int
    depth: int
    words: str
    is_quoted: bool = False


def sayings(text: str) -> Iterator[Saying]:
    """Comments and struck text say nothing."""
    underlined = {each.underline: each for each in underlined_headings(text).values()}
    outline: dict[int, str] = {}  # the heading at each level
    parents: dict[int, str] = {}  # the lead-in or the item at each depth
    titles: tuple[str, ...] = ()
    for line, depth, typed, is_quoted in _passages(text):
        words = re.sub(_STRUCK, " ", typed)
        if is_quoted:
            yield Saying(line, words, is_quoted=True)
            continue
        level, title = hashed_heading(words)
        if level:
            yield Saying(line, title)
        # Text that is underlined has been read as a paragraph too: the `---` may be a separator.
        if line in underlined:
            level, title = underlined[line].level, underlined[line].title
        if level:
            outline = {n: label for n, label in outline.items() if n < level}
            outline[level], parents, titles = _label(title), {}, ()
            continue
        parents = {n: label for n, label in parents.items() if n < depth}
        under = (*outline.values(), *parents.values())
        if "|" in words:
            titles = titles or tuple(cell.lower() for cell in bare_cells(words))
            yield Saying(line, words, under, titles=titles)
            continue
        titles = ()
        sentences = re.split(_SENTENCE_END, words)
        opening, *rest = sentences
        yield Saying(line, opening, under)
        yield from (Saying(line, each, under, _label(opening)) for each in rest)
        if (depth or _is_lead_in(words)) and len(parents) < _DEEPEST:
            parents[depth] = _label(sentences[-1])


def _is_lead_in(words: str) -> bool:
    return bare(words).endswith(":") or re.fullmatch(r"\*\*[^*]+\*\*", words) is not None


def _label(words: str) -> str:
    return bare(words.partition(REWORDED)[0][-_LABEL_LENGTH:]).lower()


def _passages(text: str) -> Iterator[_Passage]:
    words: list[str] = []
    start = depth = 0
    for number, shown, fence in visible_lines(text + "\n"):
        line = "" if fence else shown
        content = re.sub(_OTHER_BULLET, "", unbulleted(line)) or line.strip()
        is_item = content != line.strip()
        alone = "|" in content or content.startswith(("#", ">"))
        if words and (not content or is_item or alone or _stands_alone(words[-1], content)):
            yield _Passage(start, depth, " ".join(words), words[0].startswith(">"))
            words = []
        is_indented_code = not (words or depth or is_item) and indent(line) >= 4
        if fence or is_indented_code:
            yield _Passage(number, depth, shown.strip(), is_quoted=True)
        elif content:
            if not words:
                start, depth = number, indent(line) + 1 if is_item else indent(line)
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
