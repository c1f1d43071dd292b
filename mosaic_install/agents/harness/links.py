"""The harness files that a home is linked into, on this machine."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.paths import LOCAL
from mosaic_install.home.view import Home

LINKS = f"{LOCAL}/links.json"


class Link(NamedTuple):
    """Paths are absolute, as they were found at `link`: later runs may lack that environment."""

    runtime: str
    path: str
    """The harness's global file."""
    into: str | None = None
    """Another harness's file, if `path` did nothing but import it."""
    fallbacks: Sequence[str] = ()
    """What the harness read until `link` made it a global file."""


class WrittenBlock(NamedTuple):
    """A block, as mosaic last wrote it."""

    body: str
    made: Sequence[str] = ()
    """The file and the folders that were made to hold it."""


class LinkRecord(NamedTuple):
    links: list[Link]
    blocks: dict[str, WrittenBlock]
    """By real path, since several links can lead to one file."""

    def as_json(self, root: str) -> dict[str, Any]:
        links = [link._asdict() | {"fallbacks": [*link.fallbacks]} for link in self.links]
        blocks = {path: {"body": b.body, "made": [*b.made]} for path, b in self.blocks.items()}
        data = {"home": os.path.realpath(root), "links": links, "blocks": blocks}
        return data if links or blocks else {}


def read_links(home: Home) -> LinkRecord:
    data = home.json(LINKS)
    try:
        origin = data.get("home", home.root)
        if os.path.exists(f"{origin}/{LINKS}") and not os.path.samefile(origin, home.root):
            return LinkRecord([], {})  # a copy of the home, whose original keeps the links
        links = [Link(**link) for link in data.get("links", ())]
        blocks = {path: WrittenBlock(**block) for path, block in data.get("blocks", {}).items()}
        paths = [*blocks, *(p for link in links for p in (link.path, *link.fallbacks))]
        texts = [*(link.runtime for link in links), *(block.body for block in blocks.values())]
        if all(map(os.path.isabs, paths)) and all(isinstance(text, str) for text in texts):
            return LinkRecord(links, blocks)
    except (TypeError, AttributeError):
        pass
    raise MosaicError(
        "damaged-state",
        f"{home.root}/{LINKS} does not list links. Delete it, then run `mosaic link` again.",
    )


def global_file(folders: Sequence[str], name: str) -> str:
    """A harness's file: in the first folder whose `$VARIABLE` is set, or else in the last."""
    for folder in folders:
        start, _, rest = folder.partition("/")
        if base := start if start == "~" else os.environ.get(start[1:]):
            return os.path.abspath(os.path.join(os.path.expanduser(base), rest, name))
    raise ValueError("the last folder must start with ~")
