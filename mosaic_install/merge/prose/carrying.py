"""Carry the user's additions into a text in which the release rewrote or removed what was around.

Each takes along the headings and the introduction that it stood under, so it says what it said.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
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


class _Placed(NamedTuple):
    block: Block
    headings: list[Block]
    """Around it, without the document's own. A heading is among its own."""
    introduction: list[Block]
    """The paragraphs above its list or fence, from the last lead-in among them."""

    @property
    def trail(self) -> Trail:
        return tuple(heading.title for heading in self.headings)


def with_additions(base: str, mine: str, new: str) -> str | None:
    """None unless the user only added whole blocks, and every statement keeps its address."""
    own, target = _place(mine), _place(new)
    added = _added_blocks(base, mine, [each.block for each in own])
    if not (added and _have_a_place(added, own, target)):
        return None
    was, ours, theirs = (read_version(text, MARKDOWN).placed for text in (base, mine, new))
    lines = {line for block in added for line in block.text.split("\n")} - set(new.split("\n"))
    coming = list(_with_context(own, added))
    for at_top in (False, True):  # at its bottom, a section's last list may take them in
        result = _inserted(new, target, coming, at_top)
        if (
            theirs | (ours - was) <= read_version(result, MARKDOWN).placed <= theirs | ours
            and enclosing_blocks(result, lines) == enclosing_blocks(mine, lines)
            and _lists_mean_the_same(_place(result), own, target)
        ):
            return result
    return None


def keeps_runs(base: str, mine: str, before: str, after: str) -> bool:
    """Whether what the user wrote in one piece still is one, and the pieces are in their order."""
    old, lines, lines_before, lines_after = (
        [line for line in text.split("\n") if line.strip()] for text in (base, mine, before, after)
    )
    present, result, position = set(lines_before), "\n".join(lines_after), 0
    for _, _, start, end in edits(old, lines):
        if present.issuperset(run := lines[start:end]):
            position = result.find("\n".join(run), position)
            if position < 0:
                return False
    return True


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


def _have_a_place(added: set[Block], own: Sequence[_Placed], new: Sequence[_Placed]) -> bool:
    """Not where the release has the same, nor under a title that may mean another thing now."""

    def identity(each: _Placed) -> tuple[Trail, str]:
        return each.trail, "" if each.block.level else each.block.text

    coming = [each for each in own if each.block in added]
    if not set(map(identity, new)).isdisjoint(map(identity, coming)):
        return False
    ours, theirs = ([e.block.title for e in side if e.block.level == 1] for side in (own, new))
    only_names_the_file = all(each.trail for each in coming) and max(len(ours), len(theirs)) < 2
    return ours[:1] == theirs[:1] or only_names_the_file


def _with_context(own: Sequence[_Placed], added: set[Block]) -> Iterator[_Placed]:
    """The added blocks. A plain sentence is no introduction to a list that the user began."""
    for _, run in groupby(own, lambda each: (each.block.kind, each.headings, each.introduction)):
        alike = list(run)
        extends_a_list = any(e.block.kind == "item" and e.block not in added for e in alike)
        for each in (each for each in alike if each.block in added):
            is_introduced = extends_a_list or any(map(_is_lead_in, each.introduction))
            yield each if is_introduced else each._replace(introduction=[])


def _lists_mean_the_same(result: Sequence[_Placed], *sides: Sequence[_Placed]) -> bool:
    """Whether each side's items are introduced as they were, wherever they share a list."""

    def introduced(each: _Placed) -> tuple[str, ...]:
        return each.block.text, *(paragraph.text for paragraph in each.introduction)

    ours, theirs = ({introduced(each) for each in side} for side in sides)
    releases = {text for text, *_ in theirs}
    for kind, run in groupby(result, lambda each: each.block.kind):
        items = [introduced(each) for each in run if kind == "item"]
        is_shared = any(text in releases for text, *_ in items)
        if is_shared and not all(each in ours or each in theirs for each in items):
            return False
    return True


def _inserted(text: str, placed: Sequence[_Placed], coming: Iterable[_Placed], at_top: bool) -> str:
    lines = text.removesuffix("\n").split("\n")
    rooms = _rooms(placed, len(lines))
    # By line, and there by how far out they belong. A dict keeps each block once, and in order.
    arrivals: dict[tuple[int, int], dict[Block, None]] = defaultdict(dict)
    for each in coming:
        trail = each.trail
        depth = next(n for n in range(len(trail), -1, -1) if trail[:n] in rooms)
        room = rooms[trail[:depth]]
        if missing := each.headings[depth:]:
            place = room.end, markdown.DEEPEST_HEADING + 1 - depth
        else:
            place = (room.top if at_top else room.bottom), 0
        arrivals[place] |= dict.fromkeys([*missing, *each.introduction, each.block])

    item_ends = {each.block.end for each in placed if each.block.kind == "item"}
    for (line, rank), blocks in sorted(arrivals.items(), reverse=True):
        written = list(_written(list(blocks)))
        joins_a_list = not rank and line in item_ends and next(iter(blocks)).kind == "item"
        above = [] if joins_a_list or not line else [""]
        below = [""] if "".join(lines[line : line + 1]).strip() else []
        lines[line:line] = [*above, *written, *below]
    return "\n".join(lines) + "\n"


def _written(blocks: Sequence[Block]) -> Iterator[str]:
    for above, block in zip([None, *blocks], blocks, strict=False):
        if above and not (above.end == block.start or above.kind == block.kind == "item"):
            yield ""
        yield block.text


def _rooms(placed: Sequence[_Placed], size: int) -> dict[Trail, _Room]:
    """Of two sections with one trail, the last counts."""
    rooms: dict[Trail, _Room] = {(): _Room(0, 0, size)}
    for each in placed:
        block, trail = each.block, each.trail
        top = block.end if block.level or block.kind == "front" else rooms[trail].top
        rooms[trail] = _Room(top, block.end, block.end)
        for depth in range(len(trail)):
            rooms[trail[:depth]] = rooms[trail[:depth]]._replace(end=block.end)
    return rooms


def _place(text: str) -> list[_Placed]:
    blocks = markdown.split(text)
    title = next((block for block in blocks if block.level == 1), None)
    found: list[_Placed] = []
    headings: list[Block] = []
    introduction: list[Block] = []
    for is_prose, run in groupby(blocks, lambda block: block.kind == "paragraph"):
        if is_prose:
            paragraphs = list(run)
            found += (_Placed(block, headings, []) for block in paragraphs)
            lead_ins = [n for n, block in enumerate(paragraphs) if _is_lead_in(block)]
            introduction = paragraphs[lead_ins[-1] if lead_ins else -1 :]
            continue
        for block in run:
            if block.level:
                outer = [each for each in headings if each.level < block.level]
                headings, introduction = outer + ([] if block == title else [block]), []
            found.append(_Placed(block, headings, introduction))
    return found


def _is_lead_in(paragraph: Block) -> bool:
    return any(each.opens for each in (statements(paragraph.text, MARKDOWN) or [])[-1:])
