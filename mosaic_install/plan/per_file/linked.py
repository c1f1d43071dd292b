"""Shipped paths that a link has made one file, as `CLAUDE.md` often is with `AGENTS.md`."""

import os
from collections.abc import Callable, Iterator

from mosaic_install.errors import MosaicError
from mosaic_install.home import reach
from mosaic_install.home.files import Blob, File, Obstacle
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.merging.sharing import co_holders

TextAt = Callable[[str], Blob | None]
"""What the framework in focus ships at a path."""


def link_target(home: Home, path: str, text_at: TextAt) -> str | None:
    """The other shipped path whose file this one leads to, if there is one."""
    location, node = home.location(path), home.read(path)
    if isinstance(location, Obstacle):
        return None
    link = node.link if isinstance(node, File) else None
    if not link and home.real.path(location) == path:
        return None
    next_step = os.path.join(os.path.dirname(location), link) if link else location
    real = reach.real_if_usable(next_step)
    # In a link farm both are links, and the file has the path of the one that it belongs to.
    for other in (*_tails(real), *_tails(os.path.normpath(next_step))):
        if other == path:
            return None
        if _shipped(home, other, text_at) and reach.real_if_usable(home.place(other)) == real:
            return other
    return None


def unlike_target(home: Home, path: str, text: Blob, text_at: TextAt) -> str | None:
    """The same, if that path is shipped with another text than this one."""
    other = link_target(home, path, text_at)
    return other if other and _shipped(home, other, text_at) != text else None


def part_from(draft: Draft, path: str, target: str) -> None:
    """Put a copy in a link's place, so that what is written there does not reach `target`."""
    file = draft.read(path)
    if not (isinstance(file, File) and file.link):
        raise MosaicError(
            "blocked",
            f"A linked folder makes {path} the same file as {target}, which is shipped with "
            "another text. Nothing was changed. Replace the link with a copy.",
        )
    draft.put(path, file._replace(link=None))


def _shipped(home: Home, path: str, text_at: TextAt) -> Blob | None:
    return text_at(path) or next((entry.shipped for entry in co_holders(home, path)), None)


def _tails(place: str) -> Iterator[str]:
    """Each path that a place ends in, longest first."""
    names = place.split(os.sep)
    return ("/".join(names[start:]) for start in range(1, len(names)))
