"""Telling the user's blocks from shipped ones in a Markdown file.

One rule decides: a block is shipped text if this home received the same words at the same address,
and they stand in the same order. Every other block is the user's.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from mosaic_install.home.files import Blob
from mosaic_install.home.record import Entry
from mosaic_install.plan.lifting.addresses import (
    Address,
    Key,
    Placed,
    address_mark,
    blocks_of,
    place,
    title_of,
)
from mosaic_install.plan.lifting.rendering import render
from mosaic_install.plan.lifting.typed_lines import set_apart
from mosaic_install.plan.lifting.wording import mark, words
from mosaic_install.text.encoding import decode
from mosaic_install.text.markdown import Block

_RIVALS = 50
"""How many of a section's missing blocks a new one is compared with, to keep the cost linear."""


class Edits(NamedTuple):
    blocks: list[Block]
    """The whole file."""
    added: list[Block]
    reworded: list[Block]
    """Blocks that yield until the user confirms them: reworded, moved, reordered or in doubt."""
    deleted: list[Block]
    """Blocks of the base that the file lacks and that nothing in it rewords."""
    repealed: list[Block]
    """Blocks that only an earlier release shipped to this home. They are not the user's."""
    recognised: bool
    """Whether enough of the file was shipped for the rest to be taken as the user's."""

    @property
    def own(self) -> list[Block]:
        """The added and the reworded blocks, in the file's order."""
        chosen = {*self.added, *self.reworded}
        return [block for block in self.blocks if block in chosen]


class Known(NamedTuple):
    """The text that a file is compared with."""

    current: Sequence[str]
    """Its base, if it has one, and then the installed release's text."""
    base_is_sure: bool = False
    received: Sequence[str] = ()
    """Earlier texts that this home had."""
    past: Collection[str] = ()
    """Marks of earlier blocks that this home had."""
    others: Sequence[str] = ()
    """Texts of releases that this home is not known to have had."""


def users_edits(
    text: str, entry: Entry, received: Sequence[Blob] = (), others: Sequence[Blob] = ()
) -> Edits:
    """The user's blocks in the text of a framework file. `Known` explains the earlier texts."""
    known = Known(
        current=[text_of(blob) for blob in (entry.base, entry.shipped) if blob],
        base_is_sure=entry.base is not None,
        received=[text_of(blob) for blob in received],
        past=set(entry.past),
        others=[text_of(blob) for blob in others],
    )
    edits = find_edits(text, known)
    if entry.base and entry.guessed:  # what it adds may be older law
        doubtful = [block for block in edits.added if not block.level]
        headings = [block for block in edits.added if block.level]
        return edits._replace(added=headings, reworded=edits.reworded + doubtful)
    return edits


def as_lifted(edits: Edits) -> str:
    """The user's blocks as an overrides file receives them, each under its whole address."""
    return render(edits.blocks, edits.own, edits.reworded)


def text_of(blob: Blob) -> str:
    return decode(blob.read()) or ""


Keyed = list[tuple[Key, Placed]]


def find_edits(text: str, known: Known) -> Edits:
    texts = {each: blocks_of(each) for each in (text, *known.current, *known.received)}
    titles = {title.title for title in map(title_of, texts.values()) if title}

    def keyed(blocks: Sequence[Block]) -> Keyed:
        return [(placed.key(titles), placed) for placed in place(blocks)]

    shipped = {each: keyed(texts[each]) for each in (*known.current, *known.received)}
    nearest = _nearest(keyed(texts[text]), shipped)
    base = shipped[nearest]
    blocks = list(set_apart(texts[text], texts[nearest]))
    live = keyed(blocks)

    current = _most_copies([shipped[each] for each in known.current])
    had = _most_copies(list(shipped.values()))
    unknown: Keyed = []
    repealed: list[Block] = []
    copies: Counter[Key] = Counter()
    for key, placed in live:
        copies[key] += 1
        if copies[key] <= current[key] or (current[key] and not _says_something(placed)):
            continue
        if copies[key] <= had[key] or (not had[key] and address_mark(placed) in known.past):
            repealed.append(placed.block)
        else:
            unknown.append((key, placed))

    missing = [(key, placed) for key, placed in base if key not in copies]
    pairs = dict(_rewordings(unknown, missing, live, base))
    replaced = set(pairs.values())
    elsewhere = {key for each in known.others for key, _ in keyed(blocks_of(each))}
    # A mark with no lead-in or header in it does not show that the block stood under this one.
    doubtful = {
        placed.block
        for key, placed in unknown
        if not placed.block.level and (key in elsewhere or mark(placed.block) in known.past)
    }
    yielding = {*pairs, *doubtful, *_reordered(_as_shipped(live, base, pairs), base)}

    is_sure = known.base_is_sure and nearest == known.current[0]
    own = {placed.block for _, placed in unknown}
    shipped_words = {key[1] for key in had}
    moved = {placed.block for key, placed in unknown if key[1] in shipped_words}
    strange = own - moved - doubtful - (pairs.keys() if is_sure else set())
    return Edits(
        blocks,
        added=[placed.block for _, placed in unknown if placed.block not in yielding],
        reworded=[block for block in blocks if block in yielding],
        deleted=[placed.block for _, placed in missing if placed.block not in replaced],
        repealed=[block for block in repealed if block not in yielding],
        recognised=not own
        or (len(own - moved) < len(blocks) and _is_half_shipped(live, base, strange, is_sure)),
    )


def _nearest(live: Keyed, shipped: dict[str, Keyed]) -> str:
    """The first text, unless the file holds blocks of another: then the one that differs least."""
    own = {key for key, _ in live}
    keys = {text: {key for key, _ in blocks} for text, blocks in shipped.items()}
    first = next(iter(keys))
    if all(own & each <= keys[first] for each in keys.values()):
        return first
    return min(keys, key=lambda text: len(own ^ keys[text]))


def _most_copies(texts: list[Keyed]) -> Counter[Key]:
    """How often each block stands in the text that has most of it."""
    most: Counter[Key] = Counter()
    for text in texts:
        most |= Counter(key for key, _ in text)
    return most


def _says_something(placed: Placed) -> bool:
    """Whether one more copy of a block is an edit. One more heading or `---` is not."""
    return not placed.block.level and bool(re.search(r"\w", placed.block.text))


def _is_half_shipped(live: Keyed, base: Keyed, strange: set[Block], is_sure: bool) -> bool:
    """Whether shipped blocks make up half of the file or of its base, whichever is shorter.

    Unrelated files share headings, so those count only when the base is certain.
    """
    ours, theirs = (
        [placed.block for _, placed in text if is_sure or not placed.block.level]
        for text in (live, base)
    )
    shared = sum(block not in strange for block in ours)
    return 2 * shared >= max(min(len(ours), len(theirs)), 1)


def _as_shipped(live: Keyed, base: Keyed, originals: dict[Block, Block]) -> Keyed:
    """The file with each rewording under the key of its original, if that has the same address."""
    keys = {placed.block: key for key, placed in base}
    result = []
    for key, placed in live:
        original = keys[originals[placed.block]] if placed.block in originals else key
        result.append((original if original[0] == key[0] else key, placed))
    return result


def _reordered(live: Keyed, base: Keyed) -> Iterator[Block]:
    """At each address, the shipped blocks from the first to the last one that changed places."""
    ours, theirs = (Counter(key for key, _ in text) for text in (live, base))
    shipped_order: dict[Address, list[Key]] = {}
    for key, _ in base:
        if ours[key] == theirs[key] == 1:
            shipped_order.setdefault(key[0], []).append(key)
    live_order: dict[Address, Keyed] = {}
    for key, placed in live:
        if ours[key] == theirs[key] == 1:
            live_order.setdefault(key[0], []).append((key, placed))
    for address, blocks in live_order.items():
        displaced = [n for n, (key, _) in enumerate(blocks) if key != shipped_order[address][n]]
        if displaced:
            yield from (placed.block for _, placed in blocks[displaced[0] : displaced[-1] + 1])


def _rewordings(
    unknown: Keyed, missing: Keyed, live: Keyed, base: Keyed
) -> Iterator[tuple[Block, Block]]:
    """Pair the user's blocks with the shipped ones that they move or put in other words."""
    in_both = {p.block.headings for _, p in live} & {p.block.headings for _, p in base}

    def section(block: Block) -> Address | None:
        """Sections that only one side has count as one, since a heading may have been renamed."""
        return block.headings if block.headings in in_both else None

    gone = {key[1]: placed.block for key, placed in missing if not placed.block.level}
    present = {key[1] for key, _ in unknown}
    rivals_in: dict[Address | None, list[tuple[set[str], Block]]] = {}
    for text, block in gone.items():
        if text not in present:
            rivals_in.setdefault(section(block), []).append((_vocabulary(block), block))
    for (_, text), (block, *_) in unknown:
        if text in gone:
            yield block, gone[text]
        elif not block.level and (rivals := rivals_in.get(section(block))):
            own = _vocabulary(block)
            shares = [
                len(own & theirs) / (min(len(own), len(theirs)) or 1)
                for theirs, _ in rivals[:_RIVALS]
            ]
            if max(shares) >= 0.5:
                yield block, rivals.pop(shares.index(max(shares)))[1]


def _vocabulary(block: Block) -> set[str]:
    return set(re.findall(r"\w+", words(block).lower()))
