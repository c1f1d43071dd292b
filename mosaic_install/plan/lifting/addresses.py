"""Where each block of a Markdown file stands: under which headings, lead-ins and table header.

The same words at another address are another rule: `- force-push` under `Always:` or `Never:`.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mosaic_install.plan.lifting.wording import mark, starred, wording, words
from mosaic_install.text.markdown import Block, indent, split
from mosaic_install.text.statements.prose import is_lead_in

Address = tuple[str, ...]
Key = tuple[Address, str]
"""A block's address and its words. Two blocks with one key are the same rule."""

OPENING_TAG = r"<([A-Za-z][\w-]*)[^<>]*(?<!/)>"
_PLAIN_SENTENCES = r"(?:[^*_~`<\[:]*[a-z]{3}[.!?]\s+(?=[A-Z]))?"
_MOST_LEAD_INS = 3


class Placed(NamedTuple):
    """A block, with all that encloses it."""

    block: Block
    headings: tuple[Block, ...] = ()
    """Outermost first, the file's title among them."""
    lead_ins: tuple[Block, ...] = ()
    """The words that introduce it, such as `Never:`."""
    header: tuple[Block, ...] = ()
    """For a row, the rows above it that open its table."""

    @property
    def context(self) -> tuple[Block, ...]:
        return (*self.headings, *self.lead_ins, *self.header)

    def key(self, titles: Collection[str] = ()) -> Key:
        """A first heading that is one of the `titles` is left out: retitling moves nothing."""
        has_title = bool(self.headings) and self.headings[0].title in titles
        context = self.context[1:] if has_title and self.headings[0].level == 1 else self.context
        return tuple(map(wording, context)), wording(self.block)


def place(blocks: Sequence[Block]) -> list[Placed]:
    placed: list[Placed] = []
    for block in blocks:
        if not placed:
            placed.append(Placed(block))
            continue
        previous = placed[-1]
        headings = previous.headings
        if previous.block.level:
            headings = (*headings, previous.block)
        if block.level:
            headings = tuple(heading for heading in headings if heading.level < block.level)
        header = _header_after(previous, block)
        placed.append(Placed(block, headings, lead_ins_after(previous, block), header))
    return placed


def _header_after(previous: Placed, block: Block) -> tuple[Block, ...]:
    if not (block.kind == previous.block.kind == "row" and previous.block.end == block.start):
        return ()
    if not previous.header:
        return (previous.block,)
    is_ruled_off = len(previous.header) == 1 and not words(previous.block).strip("|-")
    return (*previous.header, previous.block) if is_ruled_off else previous.header


def lead_ins_after(previous: Placed, block: Block) -> tuple[Block, ...]:
    """The lead-ins that a block has if it comes right after another.

    A lead-in introduces either the plain paragraphs that follow it, or all that follows it up to
    the next plain paragraph: lists, tables, code and quotations.
    """
    if block.level:
        return ()
    if opened := lead_in(previous.block):
        outer = previous.lead_ins
        if not _is_plain(previous.block):
            outer = tuple(filter(_is_plain, outer))
        lead_ins = (*outer, opened)[-_MOST_LEAD_INS:]
        return lead_ins if _is_plain(previous.block) or not _is_plain(block) else ()
    if _is_plain(block) != _is_plain(previous.block) or (_is_plain(block) and lead_in(block)):
        return ()
    return previous.lead_ins


def lead_in(block: Block) -> Block | None:
    """The part of a block that introduces what follows, if its last line does so.

    That line ends in a colon, is all in bold, or is an opening tag. In an item it counts only if
    it was typed at the margin, right under the list.
    """
    above, _, last = block.text.rpartition("\n")
    is_at_margin = block.kind == "item" and above and not indent(last)
    if not (block.kind == "paragraph" or is_at_margin):
        return None
    if not (is_lead_in(block.text) or re.fullmatch(OPENING_TAG, last.strip())):
        return None
    if not _is_plain(block):
        return block
    return block._replace(text=re.sub(_PLAIN_SENTENCES, "", block.text, count=1))


def _is_plain(block: Block) -> bool:
    """Whether a block is running text, and no quotation, comment or indented code."""
    is_set_off = block.text.lstrip().startswith((">", "<!--")) or indent(block.text) >= 4
    return block.kind == "paragraph" and not is_set_off


def title_of(blocks: Sequence[Block]) -> Block | None:
    """The top-level heading that encloses all the rest of a file, if there is one."""
    tops = [block for block in blocks if block.level == 1]
    body = (block for block in blocks if block.kind != "front")
    return tops[0] if len(tops) == 1 and next(body) == tops[0] else None


def blocks_of(text: str) -> list[Block]:
    """A file's blocks, with its first top-level heading left out of their `headings`."""
    blocks = split(text)
    first = next((block for block in blocks if block.level), None)
    if first is None or first.level != 1:
        return blocks
    title = (first.title,)
    return [b._replace(headings=b.headings[1:]) if b.headings[:1] == title else b for b in blocks]


def address_mark(placed: Placed) -> str:
    """A block's mark, which covers its lead-in and table header as if they were headings."""
    inner = (starred(words(block)) for block in (*placed.lead_ins, *placed.header))
    return mark(placed.block._replace(headings=(*placed.block.headings, *inner)))


def marks(text: str) -> set[str]:
    """The marks by which a record remembers the blocks of a shipped text."""
    return set(map(address_mark, place(blocks_of(text))))
