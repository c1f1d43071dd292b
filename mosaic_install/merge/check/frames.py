"""Find added lines that lose or gain what frames them: a tag, a condition or a list's introduction.

A frame may reach across headings, or be no more than the sentence above a list, so it is no part
of an address. An old line goes where the other side puts it. A new one must keep its frames.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mosaic_install.merge.check.containers import spelling
from mosaic_install.merge.check.fault import Address, Fault
from mosaic_install.merge.check.lines import BOUNDARY, only_in
from mosaic_install.merge.check.rewordings import share_words
from mosaic_install.text import markdown
from mosaic_install.text.statements.sentences import sentences

_TAG_NAME = re.compile(r"</?([\w:-]+)")
_OPENS = re.compile(r"\{%\W*(?:if|unless|for)\b|:::+ *[^\s:]")
_TURNS = re.compile(r"\{%\W*(?:else|elif|elsif)\b")
_CLOSES = re.compile(r"\{%\W*end(?:if|unless|for)\b|:::+ *$")
_ENTRY = re.compile(markdown.ITEM_OR_ROW)
_IN_A_LIST = "-"  # an address that names no line, so that the search for the cause finds both
_NEAREST = 10  # sentences
_DEEPEST = 20
_LONGEST_NAME = 200
_MOST_COMPARISONS = 10_000


class _Introduction(NamedTuple):
    sentences: tuple[str, ...]
    parts_lists: bool  # another list ends right above it
    opening: str = ""  # its last paragraph, if that is a sentence and nothing else comes before


def in_other_blocks(texts: Sequence[str]) -> set[Fault]:
    """Added lines that the result has within other tags or conditions than their side.

    The lines that open and close blocks, if a side has changed them, are at fault with those.
    """

    def reframed(side: str, added: set[str]) -> list[str]:
        meant, now = enclosing_blocks(side, added), enclosing_blocks(texts[3], added)
        return [line for line in meant.keys() & now.keys() if meant[line] != now[line]]

    if not (lines := _added_lines(texts, reframed)):
        return set()
    mine, new = (Counter(re.findall(BOUNDARY, "\n" + text)) for text in texts[1:3])
    return {Fault("missing", (), line.strip()) for line in (*lines, *(mine - new), *(new - mine))}


def under_other_introductions(texts: Sequence[str], is_below_title: bool) -> set[Fault]:
    """Added items and rows that the result has below another sentence than their side.

    A document may be summed up anew below its title, as it may be given another title.
    """

    def keeps(meant: _Introduction, now: _Introduction) -> bool:
        is_summary = is_below_title and meant.opening and now.opening
        return _keeps(meant, now) or bool(
            is_summary and not share_words(meant.opening, now.opening)
        )

    def reframed(side: str, added: set[str]) -> list[str]:
        if not any(map(_ENTRY.match, added)) or _prose(side) == _prose(texts[3]):
            return []
        meant, now = _introductions(side, added), _introductions(texts[3], added)
        return [line for line in meant.keys() & now.keys() if not keeps(meant[line], now[line])]

    return {Fault("missing", (_IN_A_LIST,), line) for line in _added_lines(texts, reframed)}


def _added_lines(texts: Sequence[str], reframed: Callable[[str, set[str]], list[str]]) -> list[str]:
    """The new lines of each side that are `reframed`, less those that only reword an old one.

    `texts` are the base, mine, new and the result.
    """
    found = []
    for side in texts[1:3]:
        added = {line for line in only_in(side, texts[0]) if any(map(str.isalnum, line))}
        suspects = reframed(side, added) if added else []
        removed = only_in(texts[0], side) if suspects else frozenset()
        if len(suspects) * len(removed) <= _MOST_COMPARISONS:
            suspects = [s for s in suspects if not any(_rewords(s, was) for was in removed)]
        found += suspects
    return found


def _rewords(line: str, old: str) -> bool:
    return share_words(*(markdown.unbulleted(each).replace("|", " ") for each in (line, old)))


def enclosing_blocks(text: str, wanted: set[str]) -> dict[str, Address]:
    """The tags, `:::` blocks and template conditions that are open at each wanted line."""
    parts = re.split(BOUNDARY, "\n" + text)
    boundaries = parts[1::2]
    closed_tags = {_tag_name(line) for line in boundaries if line.startswith("</")}
    found: dict[str, Address] = {}
    enclosing: Address = ()
    for boundary, below in zip(["", *boundaries], parts[::2], strict=True):
        enclosing = _after(boundary, enclosing, closed_tags)
        found |= dict.fromkeys(wanted.intersection(below.split("\n")), enclosing)
    return found


def _after(boundary: str, enclosing: Address, closed_tags: set[str]) -> Address:
    tag = _tag_name(boundary)
    words = " ".join(boundary.strip("{%-}: ").replace("'", '"').split())
    if boundary.startswith("</") or _CLOSES.match(boundary):
        return enclosing[:-1]
    if _TURNS.match(boundary):
        return (*enclosing[:-1], " ".join([*enclosing[-1:], words])[-_LONGEST_NAME:])
    if _OPENS.match(boundary):
        return (*enclosing[-_DEEPEST:], words)
    if tag in closed_tags and not boundary.endswith("/>"):
        return (*enclosing[-_DEEPEST:], _name(words))
    return enclosing


def _name(frame: str) -> str:
    """A frame stays the same with other numbers, such as a step's or a version's."""
    return spelling(re.sub(r"\d", "", frame))


def _tag_name(line: str) -> str:
    tag = _TAG_NAME.match(line)
    return tag[1] if tag else ""


def _prose(text: str) -> str:
    """The text with one dash for each run of items and rows."""
    return re.sub(rf"(?m)(?>^(?:{_ENTRY.pattern}).*\n)++", "-\n", text)


def _introductions(text: str, wanted: set[str]) -> dict[str, _Introduction]:
    """For the first line of each wanted item and row, the text above its list or table."""
    found = {}
    paragraphs: list[str] = []
    introduction = _Introduction((), parts_lists=False)
    is_below_a_list, is_first = False, True
    for block in markdown.split(text):
        if block.kind == "paragraph":
            if not block.text.lstrip().startswith((">", "<!--")):  # those are asides
                paragraphs.append(block.text)
            continue
        is_entry = block.kind in ("item", "row")
        if paragraphs or not is_entry:
            last = paragraphs[-_NEAREST:] if is_entry else []
            said = (_name(sentence.text) for each in last for sentence in sentences(each))
            opening = last[-1] if is_first and last and last[-1].endswith(".") else ""
            introduction = _Introduction(tuple(said)[-_NEAREST:], is_below_a_list, opening)
        if is_entry and (line := block.text.partition("\n")[0]) in wanted:
            found[line] = introduction
        paragraphs, is_below_a_list, is_first = [], is_entry, False
    return found


def _keeps(meant: _Introduction, now: _Introduction) -> bool:
    """More text may join an introduction, but none may cut a list in two."""
    if meant.sentences:
        return meant.sentences[-1] in now.sentences
    return meant.parts_lists or not (now.parts_lists and now.sentences)
