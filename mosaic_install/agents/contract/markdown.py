"""Reading meaning from Markdown as people type it."""

import re
from collections.abc import Iterator

from mosaic_install.text.markdown import MARKER, fence_end

DASH = "[-‐‑‒–—―−]"


def spoken_lines(text: str, fences: bool = False) -> Iterator[tuple[int, str]]:
    """Each line and its number from 1, with comments and (unless `fences`) code fences blanked."""
    lines = text.split("\n")
    last_close = max((i for i, line in enumerate(lines) if "-->" in line), default=-1)
    fenced_until, in_comment = 0, False
    for index, line in enumerate(lines):
        if in_comment:
            in_comment, line = "-->" not in line, line.partition("-->")[2]
        elif index >= fenced_until and ("```" in line or "~~~" in line):
            fenced_until = fence_end(lines, index) or 0
        if index < fenced_until:
            line = line if fences else ""
        elif "<!--" in line:
            line, in_comment = _without_comments(line, can_close=index < last_close)
        yield index + 1, line.rstrip()


def _without_comments(line: str, can_close: bool) -> tuple[str, bool]:
    """A line's visible text, and whether it leaves a comment open."""
    *closed, rest = line.split("-->")
    kept = [piece.partition("<!--")[0] if "<!--" in piece else f"{piece}-->" for piece in closed]
    before, opening, _ = rest.partition("<!--")
    opens = bool(opening) and can_close and before.count("`") % 2 == 0
    return "".join(kept) + (before if opens else rest), opens


def heading(line: str) -> tuple[int, str]:
    """A heading's level and words. The level of any other line is 0."""
    marks, *words = line.split() or [""]
    if not 0 < len(marks) <= 6 or marks.strip("#") or line.startswith("    "):
        return 0, ""
    return len(marks), " ".join(words[:-1] if words and not words[-1].strip("#") else words)


def unbulleted(line: str) -> str:
    marker = re.match(MARKER, line)
    return line[marker.end() if marker else 0 :].strip()


def bare(text: str) -> str:
    """Words without their emphasis, code marks and spacing."""
    words = text.replace("*", "").replace("`", "").split()
    return " ".join(word.replace("__", "").strip("_") for word in words)


def slug(text: str) -> str:
    """One form for all the ways to type a name: `**Test coverage**` is `test-coverage`."""
    return "-".join(re.findall(r"[^\W_]+", text.casefold()))


def cells(row: str) -> list[str]:
    return [bare(cell) for cell in row.strip().removeprefix("|").removesuffix("|").split("|")]


def code(text: str) -> str:
    """Anyone's text as a code span that it cannot break out of."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    ticks = "`"
    while ticks in text:
        ticks += ticks
    return f"`{text}`" if ticks == "`" else f"{ticks} {text} {ticks}"
