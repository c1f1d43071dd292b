"""Cut Markdown finer than its blocks: nested items, and their paragraphs, stand alone."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from mosaic_install.remembering import remembered_pieces
from mosaic_install.text import markdown
from mosaic_install.text.statements.prose import is_lead_in

Role = Literal["heading", "item", "row", "paragraph", "code", "line"]

_MARKER = re.compile(markdown.MARKER)
_DEFINITION = re.compile(r"\[[^\]]+\]:")
_EMPHASIS = re.compile(r"_(?:(?<![\w`/.]_)_*+(?=\S)|(?<=[^\s_]_)_*+(?![\w`/]|\.\w))")
_ITEM_NUMBER = re.compile(r"^\d{1,9}[.)] ")
_ESCAPE = re.compile(r"\\(?=[_*\[\]#])")
_FRAME = re.compile(r"\s*(?:</?[\w-]+>|:::.*)\s*$")  # a line that opens or closes a part of a page
_PUNCTUATION = re.compile(r"(?<=[^\s.,;])[.,;](?=[\s|]|$)")
_WORD = re.compile(r"\w+")
_BELOW_HEADINGS = 10


class Unit(NamedTuple):
    role: Role
    text: str  # whole lines
    gap: str  # the blank lines above it
    depth: int  # it belongs to the nearest unit above it that is less deep
    key: str  # the text, however it is styled

    @property
    def shape(self) -> tuple[Role, int, int]:
        """What its neighbours must have in common with it to be read as its siblings."""
        cells = len(re.findall(r"(?<!\\)\|(?!$)", self.key)) if self.role == "row" else 0
        return (
            self.role,
            self.depth if self.role == "heading" else markdown.indent(self.text),
            cells,
        )


def cut(*texts: str) -> list[list[Unit]]:
    """The units of each text. They and their gaps hold all of it but blank lines at its end."""
    units_of = cache(_units)  # a block is most often the same in every version
    versions = []
    for text in texts:
        lines = text.split("\n")
        units: list[Unit] = []
        done = 0
        for kind, body, start, end, level, _ in markdown.split(text):
            units += units_of(kind, body, level, _joined(lines[done:start]) if start > done else "")
            done = end
        versions.append(units)
    return versions


def _joined(lines: list[str]) -> str:
    return "\n".join([*lines, ""])


def _units(kind: markdown.Kind, text: str, level: int, blank: str) -> list[Unit]:
    """The units of one block, given the blank lines above it."""
    lines = text.split("\n")
    units: list[Unit] = []
    done = 0
    for role, start, end in _parts(kind, text):
        gap, body = _joined(lines[done:start]) if units else blank, _joined(lines[start:end])
        done, margin = end, markdown.indent(body)
        introduces = role == "paragraph" and is_lead_in(body)  # it owns the text below it
        depth = level or _BELOW_HEADINGS + 2 * margin - introduces
        key = body if role == "code" else " " * margin + unstyled(body)
        if role == "heading":
            key = f"{'#' * level} {unstyled(markdown.Block(kind, text, 0, 0).title)}"
        units.append(Unit(role, body, gap, depth, key))
    return units


def cut_lines(*texts: str) -> list[list[Unit]]:
    """The units of code: its lines."""
    return list(map(_lines, texts))


def _lines(text: str) -> list[Unit]:
    units = []
    blank: list[str] = []
    for line in text.split("\n")[:-1]:
        if line.strip():
            units.append(
                Unit("line", line + "\n", "".join(blank), markdown.indent(line), line.rstrip())
            )
            blank = []
        else:
            blank.append(line + "\n")
    return units


def unstyled(text: str) -> str:
    """The text without the choices of a formatter: wrapping, bullets, numbers and marks."""
    if "_" in text or "\\" in text:
        text = _ESCAPE.sub("", _EMPHASIS.sub(lambda marks: "*" * len(marks[0]), text))
    text = " ".join(text.split()).replace("’", "'").replace("“", '"').replace("”", '"')
    if text.startswith("|"):
        return re.sub(r" ?\| ?", "|", re.sub("-+", "-", text) if not text.strip("|:- ") else text)
    return "-" + text[1:] if text[:2] in ("* ", "+ ") else _ITEM_NUMBER.sub("1. ", text)


def unpunctuated(unit: Unit) -> str:
    """Its key, without the stops and commas that end its words. Code keeps them."""
    return unit.key if unit.role in ("code", "line") else _PUNCTUATION.sub("", unit.key)


@remembered_pieces  # a unit of the base is compared with those of each side
def words(unit: Unit) -> frozenset[str]:
    return frozenset(_WORD.findall(unit.key.lower()))


def likeness(a: frozenset[str], b: frozenset[str]) -> float:
    """The share of their words that two texts have in common, from 0 to 1."""
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 0.0


def _parts(kind: markdown.Kind, text: str) -> Iterator[tuple[Role, int, int]]:
    lines = text.split("\n")
    if kind == "heading" or kind == "row":
        yield kind, 0, len(lines)
    elif kind in ("fence", "front") or (kind == "paragraph" and _is_code(text)):
        yield "code", 0, len(lines)
    else:
        start = 0
        while start < len(lines):
            end = start + 1
            if fence_end := markdown.fence_end(lines, start):
                yield "code", start, (end := fence_end)
            elif lines[start].lstrip().startswith("|"):
                yield "row", start, end
            elif lines[start].strip():
                while end < len(lines) and not _opens(lines, end):
                    end += 1
                is_item = _MARKER.match(lines[start]) or _DEFINITION.match(lines[start])
                yield "item" if is_item else "paragraph", start, end
            start = end


def _opens(lines: list[str], index: int) -> bool:
    line = lines[index].lstrip()
    return bool(
        line[:1] in ("", "|")
        or _MARKER.match(line)
        or _DEFINITION.match(line)
        or line.startswith(("```", "~~~"))
        or _FRAME.match(line)
        or _FRAME.match(lines[index - 1])
        or (line[0] == ">" and _MARKER.match(lines[index - 1]))
    )


def _is_code(text: str) -> bool:
    """Indented text that is no sentence, code in HTML, and a quotation that holds a fence."""
    if markdown.indent(text) >= 4 and not re.search(r"\S\.$", text):
        return True
    return any(sign in text for sign in ("```", "<pre", "<script", "<style"))
