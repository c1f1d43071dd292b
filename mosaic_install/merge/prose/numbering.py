"""Take the numbers out of counted lists for the merge, and count them again after it."""

import re
from collections.abc import Iterator

from mosaic_install.merge.pieces import Clash, Piece, taking
from mosaic_install.text import markdown

BLANK_NUMBER = "98765432"  # a list number that nobody counts up to
_NUMBER = re.compile(r"[ \t]*(\d{1,9})[.)][ \t]")
_NUMBERED_ITEM = re.compile(r"\n[ \t]*+\d{1,9}[.)][ \t].*")
_NUMBERED = re.compile(r"\n(#+ (?:[^\W\d]+ )?| *)(\d+(?:\.\d+)*)[.):] ")
_REFERENCE = re.compile(r"\b(?:step|item|rule|point|option)s? #?\d", re.IGNORECASE)


def can_recount(base: str, mine: str, new: str) -> bool:
    """Not where a side wrote "see step 3": after counting, that may be another step."""
    if any(BLANK_NUMBER in text for text in (base, mine, new)):
        return False
    if not any("2. " in text or "2) " in text for text in (mine, new)):
        return False
    old, ours, theirs = (sorted(_NUMBERED_ITEM.findall("\n" + text)) for text in (base, mine, new))
    if old == ours == theirs:
        return False
    written = set(f"{mine}\n{new}".split("\n")).difference(base.split("\n"))
    return not any(map(_REFERENCE.search, written))


def without_numbers(text: str) -> str:
    """Blank the numbers of each list that counts 1, 2, 3 or 01, 02, 03."""
    lines = text.split("\n")
    for items in _lists(lines):
        width = min(len(items[0][1]), 2)
        if all(number == str(count).zfill(width) for count, (_, number) in enumerate(items, 1)):
            blank = "0" * (width - 1) + BLANK_NUMBER
            for index, number in items:
                lines[index] = lines[index].replace(number, blank, 1)
    return "\n".join(lines)


def fixed_numbers(text: str) -> list[tuple[str, str]]:
    """The hashes or indent, and the number, of each heading and item that is not counted again."""
    numbered = _NUMBERED.findall("\n" + text)
    return [found for found in numbered if found[1].lstrip("0") not in ("1", BLANK_NUMBER)]


def with_numbers(pieces: list[Piece]) -> list[Piece]:
    """Number the blanks, in pieces that are whole lines. Settled text counts on from the user's."""
    if not any(BLANK_NUMBER in "".join(piece) for piece in pieces):
        return pieces
    base, mine, new = (_counted(taking(side, pieces)) for side in Clash._fields)
    return [
        mine[i] if isinstance(piece, str) else Clash(base[i], mine[i], new[i])
        for i, piece in enumerate(pieces)
    ]


def _counted(texts: list[str]) -> list[str]:
    lines = "".join(texts).split("\n")
    for items in _lists(lines):
        count = 0
        for index, number in items:
            if number.endswith(BLANK_NUMBER):
                count += 1
                padded = str(count).zfill(2 if number[0] == "0" else 1)
                lines[index] = lines[index].replace(number, padded, 1)
            else:
                count = int(number)
    rest = iter(lines)
    return ["".join(next(rest) + "\n" for _ in range(text.count("\n"))) for text in texts]


def _lists(lines: list[str]) -> Iterator[list[tuple[int, str]]]:
    """The line and number of each item, for each numbered list outside code."""
    open_lists: list[tuple[int, list[tuple[int, str]]]] = []  # by indentation, outermost first
    index = 0
    while index < len(lines):
        line, match = lines[index], _NUMBER.match(lines[index])
        continues = index and lines[index - 1].strip() and line[:1].isalpha()
        if open_lists and line.strip() and not continues:
            while open_lists and open_lists[-1][0] >= markdown.indent(line) + bool(match):
                yield open_lists.pop()[1]
        if match:
            if not open_lists or open_lists[-1][0] < markdown.indent(line):
                open_lists.append((markdown.indent(line), []))
            open_lists[-1][1].append((index, match[1]))
        index = markdown.fence_end(lines, index) or index + 1
    yield from (items for _, items in open_lists)
