"""Chosen blocks of a file as a text of their own, in which each keeps its whole address."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from mosaic_install.home.items import REWORDED, UNTITLED
from mosaic_install.plan.lifting.addresses import (
    Placed,
    lead_in,
    lead_ins_after,
    place,
    title_of,
)
from mosaic_install.plan.lifting.wording import mark, wording
from mosaic_install.text.markdown import Block, fence_end, fence_mark, hashed_heading, indent


class _Section(NamedTuple):
    headings: list[str]
    yields: bool
    body: list[Placed]


def render(
    blocks: Sequence[Block], chosen: Collection[Block], reworded: Collection[Block] = ()
) -> str:
    """The `chosen` ones of a file's `blocks`, as they are lifted. The `reworded` ones yield."""
    sections = list(_sections(blocks, set(chosen), set(reworded)))
    parts: list[str] = []
    written: list[str] = []
    for headings, yields, body in sections:
        if yields:
            headings = [*headings[:-1], _yielding(headings[-1], body)]
        shared = 0
        while shared < len(headings) - 1 and written[shared : shared + 1] == [headings[shared]]:
            shared += 1
        parts += (*headings[shared:], "".join(_texts(body)).lstrip("\n"))
        written = headings
    if sections and sections[-1].yields:  # so that what the user types next does not yield too
        level = min(2, hashed_heading(written[0])[0])
        parts.append(f"{'#' * level} {UNTITLED}")
    return "\n\n".join(filter(None, parts))


def excerpt(blocks: Sequence[Block], chosen: Collection[Block]) -> str:
    """The chosen blocks at just the addresses that they have, under the file's title too."""
    parts: list[str] = []
    for each in standing_alone(blocks, chosen):
        parts += (block.text for block in (*each.headings, *each.lead_ins))
        parts.append("\n".join(block.text for block in (*each.header, each.block)))
    return "".join(f"{part}\n\n" for part in parts)


def standing_alone(blocks: Sequence[Block], chosen: Collection[Block]) -> list[Placed]:
    """The chosen blocks, less those that come along anyway as part of another one's address."""
    wanted, title = set(chosen), title_of(blocks)
    alone: list[Placed] = []
    for each in reversed(place(blocks)):
        if each.block in wanted:
            alone.append(each)
            wanted.difference_update(block for block in each.context if block != title)
    return alone[::-1]


def tag(block: Block) -> str:
    """Names a yielding block in its heading, so that dropping it takes nothing typed later."""
    return mark(block._replace(headings=()))[:6]


def _sections(
    blocks: Sequence[Block], chosen: set[Block], reworded: set[Block]
) -> Iterator[_Section]:
    """A section ends wherever the next block would fall under the wrong address in it."""
    title = title_of(blocks)
    shown = {each.block for each in standing_alone(blocks, chosen)}
    shown.update(block for block in chosen & reworded if block.level)  # their order is the edit
    section: _Section | None = None
    for each in place(blocks):
        if each.block not in shown:
            continue
        headings, yields = _headings(each, title), each.block in reworded
        goes_on = section and (section.headings, section.yields) == (headings, yields)
        if not (section and goes_on and _may_follow(section.body, each)):
            if section:
                yield section
            section = _Section(headings, yields, [])
        if not each.block.level:
            section.body.append(each)
    if section:
        yield section


def _headings(placed: Placed, title: Block | None) -> list[str]:
    """The file's title is left out, unless it is all that a block stands under."""
    if placed.block == title:
        return [f"## {placed.block.title}"]
    trail = (*placed.headings, placed.block) if placed.block.level else placed.headings
    headings = [_atx(heading) for heading in trail if heading != title]
    return headings or [f"## {title.title if title and trail else UNTITLED}"]


def _atx(heading: Block) -> str:
    is_underlined = "\n" in heading.text
    return f"{'#' * heading.level} {heading.title}" if is_underlined else heading.text.strip()


def _yielding(heading: str, body: list[Placed]) -> str:
    level, title = hashed_heading(heading)
    name = f"{'#' * level} {title}".rstrip()
    tags = " ".join(tag(each.block) for each in body)
    return f"{name} {REWORDED} [{tags}]" if tags else f"{name} {REWORDED}"


def _may_follow(body: list[Placed], placed: Placed) -> bool:
    if not body:
        return True
    previous = body[-1]
    if _has_its_lead_ins(previous, placed):
        is_nested = indent(placed.block.text) >= indent(previous.block.text) + 2
        return not (previous.block.kind == "item" and is_nested)
    return bool(placed.lead_ins) and not lead_in(previous.block)


def _has_its_lead_ins(previous: Placed, placed: Placed) -> bool:
    inherited = lead_ins_after(previous, placed.block)
    return list(map(wording, inherited)) == list(map(wording, placed.lead_ins))


def _texts(body: list[Placed]) -> Iterator[str]:
    """The blocks of one section, with the gaps, lead-ins and table headers that they need."""
    previous: Placed | None = None
    for each in body:
        kind = each.block.kind
        if previous and _has_its_lead_ins(previous, each):
            is_same_run = (kind, each.header) == (previous.block.kind, previous.header)
            is_tight = is_same_run and (kind == "item" or bool(each.header))
        else:
            yield from (f"\n\n{block.text}" for block in each.lead_ins)
            is_tight = False
        if is_tight:
            yield "\n"
        else:
            yield "\n\n"
            yield from (f"{row.text}\n" for row in each.header)
        yield self_contained(each.block).text
        previous = each


def self_contained(block: Block) -> Block:
    """A block in a form that means the same further down another file."""
    if block.kind == "front":
        return block._replace(kind="fence", text=f"````yaml\n{block.text}\n````")
    closing = fence_left_open(block.text)
    return block._replace(text=f"{block.text}\n{closing}") if closing else block


def fence_left_open(text: str) -> str:
    """The line that closes the code fence in which a text ends, or "" if it ends in none.

    Unlike `missing_fence`, it counts one in a list item: `split` runs that on past the item.
    """
    lines = [*text.split("\n"), "beyond"]
    index = 0
    while index < len(lines) - 1:
        end = fence_end(lines, index)
        if end == len(lines):
            return " " * indent(lines[index]) + (fence_mark(lines[index]) or "")
        index = end or index + 1
    return ""
