"""Unreviewed text: what a parked file says that no known release explains."""

from collections.abc import Collection, Sequence

from mosaic_install.home.files import File
from mosaic_install.home.items import ParkingNote
from mosaic_install.home.view import Home
from mosaic_install.plan.lifting.addresses import Placed, title_of
from mosaic_install.plan.lifting.edits import Known, find_edits
from mosaic_install.plan.lifting.rendering import render, standing_alone
from mosaic_install.remembering import remembered
from mosaic_install.text.encoding import decode
from mosaic_install.text.markdown import Block


def unreviewed(text: str, explained: Sequence[str]) -> tuple[list[Block], list[Placed]]:
    """All the blocks of a text, and its rules that none of the `explained` texts has there.

    A rule is a block that means something alone. Its headings and lead-ins come along with it.
    """
    blocks, rules = _unexplained(text, tuple(explained))
    return list(blocks), list(rules)


@remembered(64)  # a review reads each parked file again for every question
def _unexplained(text: str, explained: tuple[str, ...]) -> tuple[list[Block], list[Placed]]:
    edits = find_edits(text, Known(explained or [""]))
    title = title_of(edits.blocks)
    rules = standing_alone(edits.blocks, edits.own)
    return edits.blocks, [rule for rule in rules if rule.block != title]


def explaining(home: Home, note: ParkingNote) -> list[str]:
    """The texts whose rules, in a parked file, need no review: they are in force, or repealed."""
    entry, live = home.installed().files.get(note.about), home.read(note.about)
    texts = [note.base, entry.shipped.read() if entry else None]
    if isinstance(live, File):
        texts.append(live.data)
    return [decode(data) or "" for data in texts if data]


def without(blocks: Sequence[Block], gone: Collection[Block]) -> str:
    """A text less some of its rules. Each of the others keeps its address."""
    title = title_of(blocks)
    rules = {each.block for each in standing_alone(blocks, blocks)}
    staying = rules.difference(gone)
    top = [b for b in blocks if b == title or (b.kind == "front" and b in staying)]
    parts = [*(block.text for block in top), render(blocks, staying.difference(top))]
    return "\n\n".join(filter(None, parts)) + "\n"
