"""The parts of a parked file, or of an overrides file, that `resolve` asks about."""

from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.home.items import REWORDED
from mosaic_install.plan.lifting.edits import Known, find_edits
from mosaic_install.plan.lifting.rendering import standing_alone
from mosaic_install.plan.lifting.rescue import bound_to_its_file
from mosaic_install.text.markdown import Block, split


class Passage(NamedTuple):
    """A part of a file to keep or drop, and the text that it stands for."""

    block: Block
    text: str


def users_blocks(text: str, shipped: str) -> tuple[list[Block], list[Block]]:
    """All the blocks of a parked text, and those that the shipped text does not have there."""
    edits = find_edits(text, Known([shipped]))
    return edits.blocks, edits.own


def is_bound(text: str, base: str) -> bool:
    """Whether a parked text has an edit that means something only in its own file."""
    return bound_to_its_file(find_edits(text, Known([base]))) is not None


def parked_passages(text: str, shipped: str) -> list[Passage]:
    """Headings, lead-ins and table headers come along with whatever is kept under them."""
    return [
        Passage(each.block, "\n".join(block.text for block in (*each.lead_ins, each.block)))
        for each in standing_alone(*users_blocks(text, shipped))
    ]


def reworded_passages(text: str) -> Iterator[Passage]:
    """Each section of an overrides file that yields, by its heading."""
    lines = text.split("\n")
    headings = [block for block in split(text) if block.level]
    ends = [heading.start for heading in headings[1:]] + [len(lines)]
    for heading, end in zip(headings, ends, strict=False):
        if REWORDED in heading.text:
            yield Passage(heading, "\n".join(lines[heading.end : end]).strip("\n"))
