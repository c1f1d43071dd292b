"""Text for people: safe to print, wrapped, and coloured where that is wanted."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from mosaic_install.system.streams import has_no_reader, is_terminal

COLUMNS = 80

_UNPRINTABLE = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_COMMAND = re.compile(r"`[^`]*`|(?<=: )mosaic [a-z].*|(?<=Run: ).*")
"""Something to paste: in backticks, or a command from a colon to the end of the text."""


def plain(text: str) -> str:
    """One line of anyone's text, with whatever could steer a terminal spelled out."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


def paint(text: str, colour: str | None = None, bold: bool = False) -> str:
    if os.environ.get("NO_COLOR") or not is_terminal(sys.stdout):
        return text
    return click.style(text, fg=colour, bold=bold or None)


def wrap(text: str, indent: int = 0) -> str:
    """A paragraph for an 80-column terminal. Paths and commands are not split."""
    text, margin = plain(text), " " * indent
    if indent + len(text) < COLUMNS:
        return margin + text
    import textwrap

    # NUL stands in for a space that must not end a line. `plain` has left no other.
    filled = textwrap.fill(
        _COMMAND.sub(lambda found: found[0].replace(" ", "\0"), text),
        COLUMNS - 1,
        initial_indent=margin,
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return filled.replace("\0", " ")


def fold(text: str, first: str, later: str) -> list[str]:
    """All of a text that is read and not pasted, on lines that start with these margins."""
    text = plain(text).expandtabs(4)
    if len(first + text) < COLUMNS:
        return [first + text]
    room = COLUMNS - 1 - max(len(first), len(later))
    # `textwrap` takes quadratic time to break one long word, and a command may be one.
    pieces = re.findall(rf".{{1,{room}}}(?: |$)|.{{{room}}}", text)
    return [(later if index else first) + piece.rstrip() for index, piece in enumerate(pieces)]


def series(start: str, names: Iterable[str], indent: int) -> str:
    """`start`, which is printed as it is, and then names with commas. No name is split."""
    lines, gap = [start], ""
    for name in map(plain, names):
        used = len(click.unstyle(lines[-1]))
        if used > indent and used + len(f"{gap}{name},") >= COLUMNS:
            lines[-1] = (lines[-1] + gap).rstrip()
            lines.append(" " * indent + name)
        else:
            lines[-1] += gap + name
        gap = ", "
    return "\n".join(lines)


def table(rows: Iterable[Iterable[str]], wrapped: str | None = None) -> list[str]:
    """Cells in columns. The first row is the heading, and `wrapped` the column that gives way."""
    cells = [list(map(plain, row)) for row in rows]
    if wrapped:
        cells = list(_narrowed(cells, cells[0].index(wrapped)))
    widths = _widths(cells)
    heading, *lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    return [paint(heading, bold=True), *lines]


def _widths(cells: list[list[str]]) -> list[int]:
    return [max(map(len, column)) for column in zip(*cells, strict=True)]


def _narrowed(cells: list[list[str]], column: int) -> Iterator[list[str]]:
    import textwrap

    widths = _widths(cells)
    room = COLUMNS - 1 - sum(width + 2 for width in widths) + widths[column] + 2
    for row in cells:
        text = row[column]
        pieces = textwrap.wrap(text, max(room, 1), break_long_words=False, break_on_hyphens=False)
        for piece in pieces or [""]:
            yield [*row[:column], piece, *row[column + 1 :]]
            row = [""] * len(row)


def clip(text: str) -> str:
    """As much of a text as one line holds."""
    text = plain(text)
    return text if len(text) < COLUMNS else f"{text[: COLUMNS - 4]}..."


def say(*lines: str) -> None:
    """Print lines, even those that the terminal's encoding cannot spell."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        click.echo("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding))
    except OSError as error:
        # What is left in the buffer would fail again on the way out, and change the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not has_no_reader(error):  # a reader such as `head` has seen enough
            raise


def complain(message: str, details: Iterable[str] = ()) -> None:
    """Print to stderr: wrapped for a person, and on one line for a log."""
    if is_terminal(sys.stderr):
        lines = (wrap(message), *(wrap(detail, 4).removeprefix("    ") for detail in details))
    else:
        lines = (plain(message), *map(plain, details))
    click.echo("\n  ".join(lines), err=True)


@contextmanager
def reporting(changed: bool) -> Iterator[None]:
    """Exit 1 says that nothing changed, so a run that is done does not fail with its report."""
    try:
        yield
    except OSError as error:
        if not changed:
            raise
        click.echo(f"mosaic: Done, but the report was not printed: {error.strerror}.", err=True)


def at_terminal() -> bool:
    """Whether a person is there to answer a question."""
    return is_terminal(sys.stdin) and is_terminal(sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
