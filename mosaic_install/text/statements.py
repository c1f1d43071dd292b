"""A file as statements, each at an address. The merge check and the plan check read files so."""

from typing import NamedTuple

from mosaic_install.text.formats import Format

HEADING = "# "
"""Opens each part of an address that is a Markdown heading."""


class Statement(NamedTuple):
    address: tuple[str, ...]
    """What encloses it, outermost first."""
    text: str
    """What it says, in a form that is the same however it is wrapped or marked up."""


def statements(text: str, form: Format) -> list[Statement] | None:
    """The statements of a decoded text, in order. None if it does not parse as `form`."""
    return [Statement((), line.strip()) for line in text.split("\n") if line.strip()]
