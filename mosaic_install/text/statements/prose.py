"""The statements of Markdown: headings, sentences, rows and lines of code."""

import re
from collections.abc import Callable, Iterable
from sys import intern
from typing import Literal

from mosaic_install.remembering import remembered_pieces
from mosaic_install.text import markdown
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.markdown import Block
from mosaic_install.text.passages import passages, with_titles
from mosaic_install.text.statements.lines import code_text, line_statements
from mosaic_install.text.statements.sentences import plain, sentences
from mosaic_install.text.statements.statement import FENCE, HEADING, IN_FRONT_MATTER, Statement
from mosaic_install.text.visible import is_fence, open_marks

_DEEPEST = 12  # items and quotations nested deeper than this are read by line
_MARKER = re.compile(markdown.MARKER)
_QUOTE = re.compile(r"^[ \t]*> ?", re.MULTILINE)
_SECTION_NUMBER = re.compile(r"^\d{1,3}(?:[.)]|(?:\.\d{1,3})+\.?) +(?=[^\W\d])")
_TERM = re.compile(r"([^:\n]{1,40}):[*_]* +\S")
_LINK_DEFINITION = re.compile(r"(\[[^\]]+\]) \S+$")
_BOLD = re.compile(r"(\*\*\*?|___?)(?:(?!\1).)+\1", re.DOTALL)
_OPENING_TAG = re.compile(r"<[A-Za-z][^<>]*(?<!/)>")
_CLOSING_TAG = re.compile(r"</[\w-]+>")


def prose_statements(text: str, read_front: Callable[[str], list[Statement]]) -> list[Statement]:
    lines = text.split("\n") if text.startswith("---") else [""]
    found: list[Statement] = []
    if line := markdown.front_end(lines) or 0:
        front = "".join(f"{entry}\n" for entry in lines[1 : line - 1])
        found = _placed(read_front(front), (IN_FRONT_MATTER,), 1)
        text = "\n".join(lines[line:])
    for titles, passage in with_titles(passages(text.removesuffix("\n") + "\n")):
        headings = tuple(map(_title, titles))
        if passage.level:
            kind: Literal["title", "entry"] = "title" if passage.level == 1 else "entry"
            name = headings[-1]
            found.append(Statement(headings[:-1], name, kind, name, line, name.casefold()))
        line += passage.heading.count("\n")
        if not passage.body.isspace():
            found += _placed(_body(passage.body), headings, line - 1)
        line += passage.body.count("\n")
    return found


@remembered_pieces
def _title(title: str) -> str:
    return HEADING + plain(_SECTION_NUMBER.sub("", title))


@remembered_pieces
def _body(text: str) -> tuple[Statement, ...]:
    """Its statements, from line 1: the blank line keeps a rule from opening front matter."""
    return tuple(_read(markdown.split("\n" + text), 0))


def _read(blocks: list[Block], depth: int) -> list[Statement]:
    """The statements of blocks that follow each other, in a passage or within an item."""
    found: list[Statement] = []
    lead_in: tuple[str, ...] = ()
    header: tuple[str, ...] = ()
    end = -1
    for block in blocks:
        if block.kind != "row" or block.start > end:
            header = ()
        end = block.end
        if block.level:  # within an item or a quotation
            lead_in = (plain(block.title),)
            found.append(Statement((), lead_in[0], "entry", lead_in[0], block.start))
            continue
        inner = _within(block.kind, block.text, depth)
        is_text = block.kind == "paragraph" and not _is_set_off(block.text)
        if is_text:
            lead_in = ()
        if block.kind == "row" and inner and not header:
            header = (inner[0].text,)
            found.append(Statement(lead_in, header[0], "entry", header[0], block.start))
        else:
            found += _placed(inner, lead_in + header, block.start)
        if is_text and inner and inner[-1].opens:
            lead_in = (*inner[-1].address, inner[-1].opens)
    return found


def _placed(inner: Iterable[Statement], outer: tuple[str, ...], start: int) -> list[Statement]:
    return [
        Statement(outer + address, text, kind, opens, start + line, subject)
        for address, text, kind, opens, line, subject in inner
    ]


def _is_set_off(paragraph: str) -> bool:
    """A quotation, a comment or indented text, which belongs to the lead-in above it."""
    return paragraph.lstrip().startswith((">", "<!--")) or markdown.indent(paragraph) >= 4


@remembered_pieces  # most blocks are the same in every version of a file
def _within(kind: markdown.Kind, text: str, depth: int) -> tuple[Statement, ...]:
    """The statements of one block, with addresses and lines counted from the block."""
    if kind == "fence":
        return tuple(_fence(text))
    if kind == "row":
        cells = list(map(plain, markdown.cells(text)))
        row = Statement((), f"| {' | '.join(cells)} |", subject=cells[0])
        return (row,) if text.strip("|:- \t") else ()
    if kind == "front" or depth > _DEEPEST:
        return tuple(line_statements(text))
    return tuple(_item(text, depth) if kind == "item" else _paragraph(text, depth))


def _fence(text: str) -> list[Statement]:
    opening, *lines = text.split("\n")
    if lines and not lines[-1].strip("`~ \t"):
        lines.pop()
    language = code_text(opening.strip().lstrip("`~"))
    code = _placed(line_statements("\n".join(lines)), (FENCE,), 1)
    return [Statement((), FENCE + language, "code", FENCE), *code]


def _item(text: str, depth: int) -> list[Statement]:
    """An item's first paragraph encloses the rest of it."""
    first, *rest = _MARKER.sub("", text, count=1).split("\n")
    margin = min(
        (markdown.indent(line) for line in rest if line[:1] in " \t" and line.strip()), default=0
    )
    lines = [first, *(_dedented(line, margin) for line in rest)]
    # A closing tag right below a list is no part of its last item.
    end = next((i for i, line in enumerate(rest, 1) if _CLOSING_TAG.match(line)), len(lines))
    blocks = markdown.split("\n".join(lines[:end]))
    after = markdown.split("\n".join(lines[end:])) if end < len(lines) else []
    below = _placed(_read(after, depth + 1), (), end)
    if not blocks or blocks[0].kind != "paragraph":
        return _read(blocks, depth + 1) + below
    opening = _placed(_paragraph(blocks[0].text, depth + 1), (), blocks[0].start)
    own = [statement for statement in opening if statement.line == blocks[0].start]
    rest_of_item = opening[len(own) :] + _read(blocks[1:], depth + 1)
    parent: tuple[str, ...] = ()
    if own:
        name = " ".join(statement.text for statement in own)
        own[-1] = own[-1]._replace(opens=name)
        parent = (name,)
        if term := _TERM.match(blocks[0].text):
            own[0] = own[0]._replace(subject=plain(term[1].strip("*_")))
    return own + _placed(rest_of_item, parent, 0) + below


def _dedented(line: str, margin: int) -> str:
    return " " * max(0, markdown.indent(line) - margin) + line.lstrip(" \t")


def _paragraph(text: str, depth: int) -> list[Statement]:
    bare = text.strip()
    if not bare.strip("-*_ \t"):
        return []  # a rule
    if bare.startswith("<!--") and "-->" in bare:
        return _comment(bare, depth)
    if quote := _QUOTE.search(text):
        return _quotation(text, quote.start(), depth)
    if markdown.indent(text) >= 4 and not bare.endswith("."):
        return line_statements(text)
    return _sentences(bare)


def _quotation(text: str, start: int, depth: int) -> list[Statement]:
    """A line with no quote mark goes on with a quoted paragraph, but not with quoted code."""
    end = _end_of_quoted_code(text) if markdown.has_fence_marks(text) else len(text)
    found = _sentences(text[:start])
    for part, first in ((_QUOTE.sub("", text[start:end]), start), (text[end:], end)):
        found += _placed(_read(markdown.split(part), depth + 1), (), text.count("\n", 0, first))
    return found


def _end_of_quoted_code(text: str) -> int:
    """Where a line with no quote mark first follows one in a quoted fence, or else the end."""
    lines = split_lines(text)
    end = 0
    for line, below, mark in zip(lines, lines[1:], open_marks(lines), strict=False):
        end += len(line)
        if is_fence(mark) and _QUOTE.match(line) and not _QUOTE.match(below):
            return end
    return len(text)


def _comment(text: str, depth: int) -> list[Statement]:
    """What a comment hides is read as if it were not hidden, and marked."""
    hidden, _, after = text.removeprefix("<!--").partition("-->")
    marked = [
        statement._replace(address=(), text=f"<!-- {statement.text}", opens="")
        for statement in _read(markdown.split(hidden.lstrip(" ")), depth + 1)
    ]
    return marked + _placed(_sentences(after), (), hidden.count("\n"))


def _sentences(text: str) -> list[Statement]:
    """A sentence that ends in a colon is a lead-in, as is a last line in bold or a tag."""
    found: list[Statement] = []
    lead_in = ""
    for words, introduces in sentences(text):
        if introduces:
            words = intern(words)  # or each statement below it compares all of it again
            found.append(Statement((), words, "entry", words))
            lead_in = words
        elif words.startswith("<") and words.endswith(">"):
            found.append(Statement((), words, "code"))
            lead_in = ""
        else:
            link = _LINK_DEFINITION.match(words)
            address = (lead_in,) if lead_in else ()
            found.append(Statement(address, words, subject=link[1] if link else ""))
    if found and (is_lead_in(text) or _OPENING_TAG.fullmatch(_last_line(text))):
        found[-1] = found[-1]._replace(opens=found[-1].text)
    return found


def is_lead_in(paragraph: str) -> bool:
    """Whether a paragraph heads what follows: it ends in a colon, or in a line all in bold."""
    last = _last_line(paragraph)
    is_bold = _BOLD.fullmatch(last) or _BOLD.fullmatch(paragraph.strip())  # it may be wrapped
    return bool(is_bold) or last.rstrip(" *_").endswith((":", "："))


def _last_line(text: str) -> str:
    return text.rstrip().rpartition("\n")[2].strip()
