"""Follow the code fences of Markdown that is read a few lines at a time."""

import re
from typing import NamedTuple

from mosaic_install.merge.pieces import Piece, taking
from mosaic_install.text.formats import Format
from mosaic_install.text.markdown import closes_fence, fence_mark, indent

FENCE_LINE = re.compile(r"^([ \t>]*)((?:```|~~~).*)", re.MULTILINE)


class Fence(NamedTuple):
    mark: str
    column: int


def open_fence(text: str, fence: Fence | None) -> Fence | None:
    """The fence that is open after `text`, given the one that was open before it."""
    for margin, rest in FENCE_LINE.findall(text):
        line = margin.replace(">", " ") + rest
        if fence and closes_fence(line, *fence):
            fence = None
        elif not fence and (mark := fence_mark(line)):
            fence = Fence(mark, indent(line))
    return fence


def splits_a_fence(pieces: list[Piece], form: Format) -> bool:
    """Whether the side that is taken in some conflict decides where a fence ends."""
    if form.kind != "markdown":
        return False
    fence = None
    for mine, new in zip(taking("mine", pieces), taking("new", pieces), strict=True):
        if_mine, fence = open_fence(mine, fence), open_fence(new, fence)
        if if_mine != fence:
            return True
    return False
