"""The marks that git leaves in a file when a merge or a pull stops at a conflict."""

import re

from mosaic_install.errors import MosaicError
from mosaic_install.text.visible import prose_lines

_MARKER = r"(?:<{7}|>{7}|\|{7})(?: |$)"


def marker_lines(text: str) -> list[int]:
    """A marker that is quoted in a code fence is the user's text."""
    if not any(sign * 7 in text for sign in "<>|"):
        return []
    return [number for number, line in prose_lines(text) if re.match(_MARKER, line)]


def unmarked(text: str) -> str:
    """Both sides of each conflict, for text that is given only as unreviewed."""
    markers = set(marker_lines(text))
    if not markers:
        return text
    lines = enumerate(text.split("\n"), 1)
    return "\n".join("" if n in markers or line == "=======" else line for n, line in lines)


def settled(text: str, path: str) -> str:
    """The text, if it has no conflict. With one, nobody can tell which side is the rule."""
    if lines := marker_lines(text):
        raise MosaicError(
            "conflict-markers",
            f"{path}, line {lines[0]}: a git conflict is not settled. Keep the text that you mean, "
            "and delete the markers.",
        )
    return text
