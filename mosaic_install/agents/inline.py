"""The words within a line of Markdown, however they are typed."""

import re

from mosaic_install.text.markdown import cells, indent, opens_item

DASH = "[-‐‑‒–—―−]"
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())


def bare(text: str) -> str:
    """Words without their emphasis, code marks and spacing."""
    words = text.replace("*", "").replace("`", "").split()
    if "_" in text:
        words = [word.replace("__", "").strip("_") for word in words]
    return " ".join(words)


def slug(text: str) -> str:
    """One form for all the ways to type a name: `**Test coverage**` is `test-coverage`."""
    return "-".join(re.findall(r"[^\W_]+", text.casefold()))


def letters(text: str) -> str:
    """Only the letters and digits, in lower case. Bytes shed most marks far quicker than `re`."""
    rest = text.lower().encode(errors="ignore").translate(None, _ASCII_MARKS).decode()
    return rest if rest.isascii() else re.sub(r"[\W_]+", "", rest)


def bare_cells(row: str) -> list[str]:
    return [bare(cell) for cell in cells(row)]


def item_depth(line: str) -> int:
    """A line's indent, with a list item counted as deeper than the paragraph that it follows."""
    return indent(line) + 1 if opens_item(line) else indent(line)


def code(text: str) -> str:
    """Anyone's text as a code span that it cannot break out of."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    ticks = "`"
    while ticks in text:
        ticks += ticks
    return f"`{text}`" if ticks == "`" else f"{ticks} {text} {ticks}"
