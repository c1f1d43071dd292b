"""Split Markdown into the blocks that a person edits as one: a rule, a row, a paragraph.

Homes store hashes of these blocks, so where a block starts and ends must not change.
`visible` reads the same text line by line, for what it says.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

Kind = Literal["heading", "item", "row", "paragraph", "fence", "front"]

DEEPEST_HEADING = 6

# `re` compiles each on first use, which keeps the cost out of commands that split nothing.
_ATX = r" {0,3}(#{1,6})(?:[ \t]|$)"
_USUAL_HEADINGS = ("# ", "## ", "### ", "#### ")
_UNDERLINE = r" {0,3}(?:=+|-+)[ \t]*$"
_FENCE = r"[ \t]*(`{3,}+(?!.*`)|~{3,})"
_OPENING = rf"{_ATX}|{_FENCE}| {{0,3}}(?:(?:[-*+]|1[.)])[ \t]+\S|<!--)"
_TABLE_RULE = r"(?=.*\|)(?=.*-)[ \t|:-]+$"
MARKER = r"[ \t]*(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)"
ITEM_OR_ROW = rf"{MARKER}|\|"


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
        level, title = hashed_heading(self.text)
        return title if level else " ".join(self.text.rpartition("\n")[0].split())


class Section(NamedTuple):
    """A heading and all that is under it, subsections included."""

    heading: Block
    body: Sequence[Block]
    end: int | None
    """The line of the heading that ends it, or None if it runs to the end of the text."""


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
        if level:
            outline = [outer for outer in outline if outer < level] + [level]
            headings = headings[: len(outline) - 1]
        block = Block(kind, "\n".join(lines[start:end]), start, end, level, headings)
        if level:
            headings = (*headings, block.title)
        blocks.append(block)
        start = end
    return blocks


def sections(blocks: Sequence[Block]) -> list[Section]:
    """One for each heading among the blocks, in order."""
    found = []
    ends = dict.fromkeys(range(1, 7), len(blocks))  # the block that ends a section of each level
    for index in reversed(range(len(blocks))):
        heading = blocks[index]
        if heading.level:
            end = ends[heading.level]
            end_line = blocks[end].start if end < len(blocks) else None
            found.append(Section(heading, blocks[index + 1 : end], end_line))
            ends |= dict.fromkeys(range(heading.level, 7), index)
    return found[::-1]


def tables(blocks: Sequence[Block]) -> list[list[Block]]:
    """The rows of each table."""
    found: list[list[Block]] = []
    for row in (block for block in blocks if block.kind == "row"):
        if found and found[-1][-1].end == row.start:
            found[-1].append(row)
        else:
            found.append([row])
    return found


def cells(row: str) -> list[str]:
    """The text of each cell. A pipe after a backslash is text."""
    inner = re.sub(r"^\||(?<!\\)\|$", "", row.strip())
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]


def front_matter(text: str) -> str | None:
    """What stands between the `---` that opens a text and the next, on its own line numbers.

    Unlike `front_end`, this is for a file that should have some: it allows blank lines above, and
    leaves the content for the caller to judge.
    """
    lines = text.lstrip().split("\n")
    closing = _front_closing(lines)
    if closing is None:
        return None
    above = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
    return "\n" * above + "".join(f"{line}\n" for line in lines[1:closing])


def hashed_heading(line: str) -> tuple[int, str]:
    """The level and title of a line such as `## Title`. The level of any other line is 0."""
    if "#" not in line[:4]:
        return 0, ""
    hashes, *words = line.split()
    if not (line.startswith(_USUAL_HEADINGS) or re.match(_ATX, line)):
        return 0, ""
    if words and not words[-1].strip("#"):
        words.pop()
    return len(hashes), " ".join(words)


def unbulleted(line: str) -> str:
    """A line's text, without its indent and its list marker."""
    marker = re.match(MARKER, line)
    return line[marker.end() if marker else 0 :].strip()


def opens_item(line: str) -> bool:
    return line[:2] == "- " or re.match(MARKER, line) is not None


def has_fence_marks(text: str) -> bool:
    return "```" in text or "~~~" in text


def fence_mark(line: str) -> str | None:
    """The backticks or tildes with which a line opens a code fence."""
    opening = re.match(_FENCE, line) if "```" in line or "~~~" in line else None
    return opening[1] if opening else None


def closes_fence(line: str, mark: str, column: int) -> bool:
    """Whether a line closes the fence whose `mark` stands in `column`."""
    text = line.strip()
    return text.startswith(mark) and not text.strip(mark[0]) and indent(line) < column + 4


def fence_end(lines: list[str], start: int) -> int | None:
    """Where the code fence that opens on a line ends, or None if the line opens none."""
    mark = fence_mark(lines[start])
    if not mark:
        return None
    column, last = indent(lines[start]), start
    for index in range(start + 1, len(lines)):
        if lines[index].strip():
            last = index
            if closes_fence(lines[index], mark, column):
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
    if line[:2] == "- " and line[2:3].isalpha() and "|" not in line:  # as most other lines are
        return "item", _item_end(lines, start), 0
    if start == 0 and (end := front_end(lines)):
        return "front", end, 0
    if end := fence_end(lines, start):
        return "fence", end, 0
    if level := hashed_heading(line)[0]:
        return "heading", start + 1, level
    if _is_rule(line):
        return "paragraph", start + 1, 0
    if (in_table and "|" in line) or _opens_table(lines, start):
        return "row", start + 1, 0
    if opens_item(line):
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
    """Where front matter ends. It opens with a key or a comment: a rule above prose is none."""
    closing = _front_closing(lines)
    if closing is None:
        return None
    body = [line for line in lines[1:closing] if line.strip() and not line.startswith("#")]
    return closing + 1 if body and re.match(r"[\w\"'$.-]+ *:", body[0]) else None


def _front_closing(lines: list[str]) -> int | None:
    if lines[0].rstrip() != "---":
        return None
    return next((n for n in range(1, len(lines)) if lines[n].rstrip() in ("---", "...")), None)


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
    while index < len(lines) and lines[index][:2] != "- ":
        if not lines[index].strip():
            index += 1
        elif indent(lines[index]) >= nested:
            end = index = fence_end(lines, index) or index + 1
        elif index == end and not opens_item(lines[index]) and not _interrupts(lines, index):
            end = index = index + 1
        else:
            break
    return end


def _interrupts(lines: list[str], index: int) -> bool:
    """Whether a line ends the paragraph above it."""
    line = lines[index]
    return bool(
        not line.strip() or re.match(_OPENING, line) or _is_rule(line) or _opens_table(lines, index)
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
