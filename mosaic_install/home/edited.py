"""Whether the user has edited a managed file."""

from collections.abc import Callable
from typing import Literal

from mosaic_install.home.files import File, Node, Obstacle, digest
from mosaic_install.home.record import Entry
from mosaic_install.text.encoding import adds_line_breaks, same

Live = Literal[
    "absent",
    "blocked",  # something other than a file is there
    "current",  # the release's text
    "pristine",  # its base
    "outdated",  # an earlier release's text, put back
    "edited",
]


def classify(entry: Entry, node: Node, digest_of: Callable[[bytes], str] = digest) -> Live:
    """The one meaning of "edited". How a file was saved is no edit."""
    if node is None:
        return "absent"
    if isinstance(node, Obstacle):
        return "blocked"
    name = digest_of(node.data)
    if name == entry.shipped.digest:
        return "current"
    if entry.base and name == entry.base.digest:
        return "pristine"
    if _reads_as(entry, entry.shipped.read(), node.data):
        return "current"
    if (
        entry.base
        and entry.base != entry.shipped
        and _reads_as(entry, entry.base.read(), node.data)
    ):
        return "pristine"
    return "edited"


def is_unedited(entry: Entry, data: bytes) -> bool:
    return classify(entry, File(data, 0)) != "edited"


def is_shipped(entry: Entry, data: bytes) -> bool:
    return classify(entry._replace(base=None), File(data, 0)) == "current"


def _reads_as(entry: Entry, known: bytes, data: bytes) -> bool:
    return same(known, data) and (entry.replaced or not adds_line_breaks(known, data))
