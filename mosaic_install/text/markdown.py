"""Split Markdown into the blocks that a person edits as one: a rule, a row, a paragraph."""

import re
from typing import Literal, NamedTuple

Kind = Literal["heading", "item", "row", "paragraph", "fence", "front"]

# `re` compiles each on first use, which keeps the cost out of commands that split nothing.
_ATX = r" {0,3}(#{1,6})(?:[ \t]|$)"
_UNDERLINE = r" {0,3}(?:=+|-+)[ \t]*$"
_FENCE = r"[ \t]*(`{3,}+(?!.*`)|~{3,})"
_TABLE_RULE = r"(?=.*\|)(?=.*-)[ \t|:-]+$"
MARKER = r"[ \t]*(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)"


class Block(NamedTuple):
    kind: Kind
    text: str  # its lines verbatim, with no final newline
    start: int  # lines count from 0
    end: int  # exclusive
    level: int = 0  # of a heading
    headings: tuple[str, ...] = ()  # the titles that enclose it, outermost first

    @property
    def title(self) -> str:
        """A heading's words, without its hashes or underline."""
        if not re.match(_ATX, self.text):
            return " ".join(self.text.rpartition("\n")[0].split())
        words = self.text.split()[1:]
        return " ".join(words[:-1] if words and not words[-1].strip("#") else words)


def split(text: str) -> list[Block]:
    """The blocks of a text with LF line ends. Every non-blank line is in exactly one."""
    lines = text.split("\n")
    blocks: list[Block] = []
    outline: list[int] = []  # the level of each of the headings
    headings: tuple[str, ...] = ()
    start = 0
    while start < len(lines):
        if not lines[start].strip():
            start += 1
            continue
        in_table = bool(blocks) and blocks[-1].kind == "row" and blocks[-1].end == start
        kind, end, level = _block_at(lines, start, in_table)
        block = Block(kind, "\n".join(lines[start:end]), start, end, level, headings)
        if level:
            outline = [outer for outer in outline if outer < level]
            block = block._replace(headings=headings[: len(outline)])
            outline.append(level)
            headings = (*block.headings, block.title)
        blocks.append(block)
        start = end
    return blocks


def fence_end(lines: list[str], start: int) -> int | None:
    """Where the code fence that opens on a line ends, or None if the line opens none."""
    opening = ("```" in lines[start] or "~~~" in lines[start]) and re.match(_FENCE, lines[start])
    if not opening:
        return None
    fence, last = opening[1], start
    for index in range(start + 1, len(lines)):
        if line := lines[index].strip():
            last = index
            closes = line.startswith(fence) and not line.strip(fence[0])
            if closes and indent(lines[index]) < indent(lines[start]) + 4:
                break
    return last + 1


def indent(line: str) -> int:
    if line[:1] not in " \t":
        return 0
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def _block_at(lines: list[str], start: int, in_table: bool) -> tuple[Kind, int, int]:
    line = lines[start]
    if _is_plain(line):
        return _paragraph_at(lines, start)
    if start == 0 and (end := front_end(lines)):
        return "front", end, 0
    if end := fence_end(lines, start):
        return "fence", end, 0
    if heading := "#" in line[:4] and re.match(_ATX, line):
        return "heading", start + 1, len(heading[1])
    if _is_rule(line):
        return "paragraph", start + 1, 0
    if (in_table and "|" in line) or _opens_table(lines, start):
        return "row", start + 1, 0
    if re.match(MARKER, line):
        return "item", _item_end(lines, start), 0
    if end := _comment_end(lines, start):
        return "paragraph", end, 0
    return _paragraph_at(lines, start)


def _paragraph_at(lines: list[str], start: int) -> tuple[Kind, int, int]:
    """A paragraph, or a heading if it turns out to be underlined."""
    for end in range(start + 1, len(lines)):
        if not lines[end]:
            return "paragraph", end, 0
        if _is_plain(lines[end]):
            continue
        if re.match(_UNDERLINE, lines[end]) and lines[start].lstrip()[0] not in "<>":
            return "heading", end + 1, 1 if "=" in lines[end] else 2
        if _interrupts(lines, end):
            return "paragraph", end, 0
    return "paragraph", len(lines), 0


def front_end(lines: list[str]) -> int | None:
    """Front matter opens with a key or a comment; a rule above prose is not front matter."""
    if lines[0].rstrip() != "---":
        return None
    for end in range(1, len(lines)):
        if lines[end].rstrip() in ("---", "..."):
            body = [line for line in lines[1:end] if line.strip() and not line.startswith("#")]
            return end + 1 if body and re.match(r"[\w\"'$.-]+ *:", body[0]) else None
    return None


def _comment_end(lines: list[str], start: int) -> int | None:
    """An HTML comment is one block, whatever headings and items it hides."""
    if not lines[start].lstrip().startswith("<!--"):
        return None
    for end in range(start, len(lines)):
        if "-->" in lines[end]:
            return end + 1
        if end > start and "<!--" in lines[end]:
            break
    return None


def _item_end(lines: list[str], start: int) -> int:
    nested = indent(lines[start]) + 2
    end = index = start + 1
    while index < len(lines):
        if not lines[index].strip():
            index += 1
        elif indent(lines[index]) >= nested:
            end = index = fence_end(lines, index) or index + 1
        elif index == end and not re.match(MARKER, lines[index]) and not _interrupts(lines, index):
            end = index = index + 1
        else:
            break
    return end


def _interrupts(lines: list[str], index: int) -> bool:
    """Whether a line ends the paragraph above it."""
    line = lines[index]
    return bool(
        not line.strip()
        or re.match(rf"{_ATX}|{_FENCE}| {{0,3}}(?:(?:[-*+]|1[.)])[ \t]+\S|<!--)", line)
        or _is_rule(line)
        or _opens_table(lines, index)
    )


def _is_plain(line: str) -> bool:
    """Most lines start with a letter, and need no closer test."""
    return line[:1].isalpha() and "|" not in line


def _is_rule(line: str) -> bool:
    if line.rstrip()[-1:] not in "-*_":
        return False
    marks = "".join(line.split())
    return len(marks) >= 3 and not marks.strip(marks[0])


def _opens_table(lines: list[str], index: int) -> bool:
    if "|" not in lines[index]:
        return False
    return lines[index].startswith("|") or (
        index + 1 < len(lines) and bool(re.match(_TABLE_RULE, lines[index + 1]))
    )
