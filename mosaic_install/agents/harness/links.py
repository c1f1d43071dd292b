"""The harness files that a home is linked into on this machine, and how that is stored."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.paths import LINKS
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft


class Link(NamedTuple):
    """Paths are absolute, as they were found at `link`: later runs may lack that environment."""

    runtime: str
    path: str
    """The harness's global file."""
    into: str | None = None
    """Another harness's file, if `path` did nothing but import it."""
    fallbacks: Sequence[str] = ()
    """What the harness read until `link` made it a global file."""
    allow_tracked: bool = False
    """Whether the user has said that the block may go into a file that git tracks."""


class WrittenBlock(NamedTuple):
    """A block, as mosaic last wrote it."""

    body: str
    made: Sequence[str] = ()
    """The file and the folders that were made to hold it."""


class LinkRecord(NamedTuple):
    links: list[Link]
    blocks: dict[str, WrittenBlock]
    """By real path, since several links can lead to one file."""


def read_links(home: Home) -> LinkRecord:
    stored = home.json(LINKS)
    try:
        origin = _text(stored.get("home", home.root))
        if probes.is_file(f"{origin}/{LINKS}") and not os.path.samefile(origin, home.root):
            return LinkRecord([], {})  # a copy of the home, whose original keeps the links
        return LinkRecord(
            [_link(row) for row in stored.get("links", [])],
            {_path(path): _block(row) for path, row in stored.get("blocks", {}).items()},
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        raise MosaicError(
            "damaged-state",
            f"{home.place(LINKS)} does not list links. Delete it, then link each harness again.",
        ) from None


def write_links(draft: Draft, record: LinkRecord) -> None:
    """The keys here are the stored format, whatever the fields come to be called."""
    links = [
        {
            "runtime": link.runtime,
            "path": link.path,
            "into": link.into,
            "fallbacks": list(link.fallbacks),
            **({"allow_tracked": True} if link.allow_tracked else {}),
        }
        for link in record.links
    ]
    blocks = {
        path: {"body": block.body, "made": list(block.made)}
        for path, block in record.blocks.items()
    }
    stored = {"home": os.path.realpath(draft.root), "links": links, "blocks": blocks}
    draft.write_json(LINKS, stored if links or blocks else {})


def _link(row: dict[str, Any]) -> Link:
    into = row.get("into")
    return Link(
        runtime=_text(row["runtime"]),
        path=_path(row["path"]),
        into=None if into is None else _path(into),
        fallbacks=[_path(path) for path in row.get("fallbacks", [])],
        allow_tracked=row.get("allow_tracked") is True,
    )


def _block(row: dict[str, Any]) -> WrittenBlock:
    return WrittenBlock(body=_text(row["body"]), made=[_path(path) for path in row.get("made", [])])


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value


def _path(value: object) -> str:
    path = _text(value)
    if not os.path.isabs(path):
        raise ValueError("not an absolute path")
    return path
