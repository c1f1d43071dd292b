"""What a block says, apart from how it is laid out, and the hash that names it."""

import re
from hashlib import sha1
from itertools import pairwise

from mosaic_install.home.record import MARK_LENGTH
from mosaic_install.text.markdown import MARKER, Block, has_fence_marks, indent

_SHORT_LINE = 40
_SECTION_NUMBER = r"^\d{1,3}(?:[.)]|(?:\.\d{1,3})+\.?) +(?=[^\W\d])"


def words(block: Block) -> str:
    """A block's text, without what a formatter may change: bullets, numbers and wrapping."""
    if block.kind == "heading":
        return f"# {block.title}"
    if block.kind in ("fence", "front"):
        return "\n".join(lines_of(block))
    if block.kind == "row":
        return "|".join(re.sub(r"^:?-+:?$", "-", cell.strip()) for cell in block.text.split("|"))
    return " ".join(re.sub(f"(?m)^{MARKER}", "", block.text).split())


def wording(block: Block) -> str:
    """A block's words in the form in which blocks are compared.

    Unlike `words`, it keeps what the layout says: lines of code, and the nesting of a list.
    """
    if block.level:
        return "# " + _emphasis_unified(re.sub(_SECTION_NUMBER, "", block.title))
    if block.kind == "row":
        return _emphasis_unified(words(block))
    if block.kind in ("fence", "front") or indent(block.text) >= 4 or _has_fence(block):
        return "\n".join(lines_of(block))
    return "\n".join(" " * depth + _unwrapped(lines) for depth, lines in _outline(block))


def _has_fence(block: Block) -> bool:
    return has_fence_marks(block.text)


def _outline(block: Block) -> list[tuple[int, list[str]]]:
    """The lines of each item and paragraph within a block, with the depth of its nesting."""
    parts: list[tuple[int, list[str]]] = []
    margins: list[int] = []
    for above, line in pairwise(["", *lines_of(block)]):
        marker = re.match(MARKER, line)
        if marker or (line and not above):
            margins = [*(outer for outer in margins if outer < indent(line)), indent(line)]
            parts.append((len(margins) - 1, []))
        if line:
            parts[-1][1].append(line[marker.end() if marker else 0 :].strip())
    return parts


def _unwrapped(lines: list[str]) -> str:
    joint = "\t" if is_bare_list(lines) else " "
    return _emphasis_unified(joint.join(" ".join(line.split()) for line in lines))


def is_bare_list(lines: list[str]) -> bool:
    """Whether lines are a list without bullets, and not a wrapped sentence."""
    return max(map(len, lines)) < _SHORT_LINE and not lines[-1].endswith((".", "!", "?", ":"))


def _emphasis_unified(text: str) -> str:
    """Paired underscores as stars, outside code spans."""
    if "_" not in text:
        return text
    paired = r"(`[^`]*`)|(?<![\w/])(__?)(?=[^\W_])([^_`]+)(?<=\S)\2(?!\w)"
    return re.sub(paired, lambda found: found[1] or starred(found[0]), text)


def lines_of(block: Block) -> list[str]:
    return [line.rstrip() for line in block.text.split("\n")]


def mark(block: Block) -> str:
    """A hash of a block and its headings. Records and overrides files store it: never change it."""
    own = words(block).lower() if block.level else starred(words(block))
    text = "\0".join((*map(str.lower, block.headings), own))
    hashed = sha1(text.encode(errors="surrogateescape"), usedforsecurity=False)
    return hashed.hexdigest()[:MARK_LENGTH]


def starred(text: str) -> str:
    """The text with its emphasis marked by stars, where underscores marked it."""
    return re.sub(r"\b_+|_+\b", lambda underscores: "*" * len(underscores[0]), text)
