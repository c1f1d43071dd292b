"""What a statement is."""

from typing import Literal, NamedTuple

HEADING = "# "
"""Opens each part of an address that is a Markdown heading, and a heading's own text."""
IN_FRONT_MATTER = "---"
"""The first part of the address of all that front matter holds."""
FENCE = "```"
"""The last part of the address of a fenced line of code."""


class Statement(NamedTuple):
    address: tuple[str, ...]
    """What encloses it, outermost first."""
    text: str
    """What it says, in a form that is the same however it is wrapped or marked up."""
    kind: Literal["entry", "title", "code"] = "entry"
    """A title is a first-level heading. Only a line of code, such as `fi`, may well repeat."""
    opens: str = ""
    """The part that it adds to the address of what it encloses, if it can enclose anything."""
    line: int = 0
    """The first line of its paragraph, item, row or line of code, counted from 0."""
    subject: str = ""
    """What it defines: a heading in any case, a first cell, or `Editor` in `- Editor: vim`."""
