"""Carry the user's additions into a text in which the release rewrote or removed what was around.

Each takes along the headings and the lead-in that it stood under, so it says what it said.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mosaic_install.merge.check.frames import enclosing_blocks
from mosaic_install.merge.diff import edits
from mosaic_install.merge.prose.placing import read_version
from mosaic_install.text import markdown
from mosaic_install.text.formats import MARKDOWN
from mosaic_install.text.markdown import Block
from mosaic_install.text.statements import statements

Trail = tuple[str, ...]
"""The titles of the headings around a block, without the document's own."""


class _Room(NamedTuple):
    """The lines at which something can be put into a section."""

    top: int
    bottom: int
    """Of its own text, above any subsection."""
    end: int


def with_additions(base: str, mine: str, new: str) -> str | None:
    """None unless the user only added whole blocks, and every statement keeps its address."""
    blocks = markdown.split(mine)
    if not (added := _added_blocks(base, mine, blocks)):
        return None
    if not _have_a_place(added, blocks, markdown.split(new)):
        return None
    was, ours, theirs = (read_version(text, MARKDOWN).placed for text in (base, mine, new))
    lines = {line for block in added for line in block.text.split("\n")} - set(new.split("\n"))
    for at_top in (False, True):  # at its bottom, a section's last lead-in may take them in
        result = _inserted(new, blocks, added, at_top)
        has_all = theirs | (ours - was) <= read_version(result, MARKDOWN).placed <= theirs | ours
        if has_all and enclosing_blocks(result, lines) == enclosing_blocks(mine, lines):
            return result
    return None


def _added_blocks(base: str, mine: str, blocks: Sequence[Block]) -> set[Block]:
    """Empty if the user did anything else as well."""
    old, lines = base.split("\n"), mine.split("\n")
    changes = edits(old, lines)
    if any(line.strip() for edit in changes for line in old[edit.start : edit.end]):
        return set()
    written = {n for _, _, start, end in changes for n in range(start, end) if lines[n].strip()}
    added = {block for block in blocks if not written.isdisjoint(range(block.start, block.end))}
    are_whole = all(
        n in written or not lines[n].strip() for each in added for n in range(each.start, each.end)
    )
    return added if are_whole and all(b.kind not in ("row", "front") for b in added) else set()


def _have_a_place(added: set[Block], own: Sequence[Block], new: Sequence[Block]) -> bool:
    """Not in a section that each side wrote anew, nor under a title that may mean another thing."""
    trails = {block: trail for block, trail, _, _ in _in_context(own) if block in added}
    if not {trail for block, trail in trails.items() if block.level}.isdisjoint(_trails(new)):
        return False
    ours, theirs = ([each.title for each in side if each.level == 1] for side in (own, new))
    only_names_the_file = all(trails.values()) and len(ours) < 2 and len(theirs) < 2
    return ours[:1] == theirs[:1] or only_names_the_file


def _inserted(text: str, own: Sequence[Block], added: set[Block], at_top: bool) -> str:
    lines, blocks = text.removesuffix("\n").split("\n"), markdown.split(text)
    rooms = _rooms(blocks, len(lines))
    present = {(trail, block.text) for block, trail in zip(blocks, _trails(blocks), strict=True)}
    # By line, and there by how far out they belong. A dict keeps each block once, and in order.
    arrivals: dict[tuple[int, int], dict[Block, None]] = defaultdict(dict)
    for block, trail, headings, lead_in in _in_context(own):
        if block not in added or (trail, block.text) in present:
            continue
        depth = next(n for n in range(len(trail), -1, -1) if trail[:n] in rooms)
        room = rooms[trail[:depth]]
        if missing := headings[depth:]:
            place = room.end, len(own) - depth
        else:
            place = (room.top if at_top else room.bottom), 0
        arrivals[place] |= dict.fromkeys([*missing, *lead_in, block])

    item_ends = {block.end for block in blocks if block.kind == "item"}
    for (line, rank), coming in sorted(arrivals.items(), reverse=True):
        written = list(_written(list(coming)))
        joins_a_list = not rank and line in item_ends and next(iter(coming)).kind == "item"
        above = [] if joins_a_list or not line else [""]
        below = [""] if "".join(lines[line : line + 1]).strip() else []
        lines[line:line] = [*above, *written, *below]
    return "\n".join(lines) + "\n"


def _written(blocks: Sequence[Block]) -> Iterator[str]:
    for above, block in zip([None, *blocks], blocks, strict=False):
        if above and not (above.end == block.start or above.kind == block.kind == "item"):
            yield ""
        yield block.text


def _rooms(blocks: Sequence[Block], size: int) -> dict[Trail, _Room]:
    """Of two sections with one trail, the last counts."""
    rooms: dict[Trail, _Room] = {(): _Room(0, 0, size)}
    for block, trail in zip(blocks, _trails(blocks), strict=True):
        top = block.end if block.level or block.kind == "front" else rooms[trail].top
        rooms[trail] = _Room(top, block.end, block.end)
        for depth in range(len(trail)):
            rooms[trail[:depth]] = rooms[trail[:depth]]._replace(end=block.end)
    return rooms


def _trails(blocks: Sequence[Block]) -> Iterator[Trail]:
    return (trail for _, trail, _, _ in _in_context(blocks))


def _in_context(blocks: Sequence[Block]) -> Iterator[tuple[Block, Trail, list[Block], list[Block]]]:
    """Each block with its trail, the headings of that, and any lead-in. A heading is in its own."""
    title = next((block for block in blocks if block.level == 1), None)
    headings: list[Block] = []
    paragraph: list[Block] = []
    for block in blocks:
        if block.level:
            headings = [each for each in headings if each.level < block.level]
            headings += [] if block == title else [block]
        if block.level or block.kind == "paragraph":
            paragraph = []
        yield block, tuple(each.title for each in headings), headings, paragraph
        if block.kind == "paragraph" and _is_lead_in(block):
            paragraph = [block]


def _is_lead_in(paragraph: Block) -> bool:
    return any(each.opens for each in (statements(paragraph.text, MARKDOWN) or [])[-1:])
