"""Telling the user's blocks from shipped ones in a Markdown file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha1
from itertools import groupby, pairwise
from typing import NamedTuple

from mosaic_install.text.markdown import MARKER, Block, split

MARK_LENGTH = 12
_PROSE = ("item", "paragraph")
_SHORT_LINE = 50
_RIVALS = 50
"""How many of a section's missing blocks a new one is compared with, to keep the cost linear."""


class Edits(NamedTuple):
    blocks: list[Block]
    """The whole file."""
    added: list[Block]
    reworded: list[Block]
    deleted: list[Block]
    """Blocks of the base that the file lacks and that nothing in it rewords."""
    recognised: bool
    """Whether enough of the file was shipped for the rest to be taken as the user's."""


def blocks_of(text: str) -> list[Block]:
    """A file's blocks, with its title left out of their headings: retitling moves nothing."""
    blocks = split(text)
    first = next((block for block in blocks if block.level), None)
    if first is None or first.level != 1:
        return blocks
    title = (first.title,)
    return [b._replace(headings=b.headings[1:]) if b.headings[:1] == title else b for b in blocks]


def words(block: Block) -> str:
    """A block's text, without what a formatter may change: bullets, numbers and wrapping."""
    if block.kind == "heading":
        return f"# {block.title}"
    if block.kind in ("fence", "front"):
        return "\n".join(_lines(block))
    if block.kind == "row":
        return "|".join(re.sub(r"^:?-+:?$", "-", cell.strip()) for cell in block.text.split("|"))
    return " ".join(re.sub(f"(?m)^{MARKER}", "", block.text).split())


def mark(block: Block) -> str:
    """Names a block together with its headings, since a rule under another heading is another."""
    text = "\0".join((*map(str.lower, block.headings), _folded(block)))
    return sha1(text.encode(errors="surrogateescape"), usedforsecurity=False).hexdigest()[
        :MARK_LENGTH
    ]


def _folded(block: Block) -> str:
    """A block's words, whichever character marks emphasis, and a heading's in any case."""
    return words(block).lower() if block.level else re.sub(r"\b_+|_+\b", _stars, words(block))


def _stars(underscores: re.Match[str]) -> str:
    return "*" * len(underscores[0])


def marks(text: str) -> set[str]:
    return set(map(mark, blocks_of(text)))


def find_edits(live: str, base: str, known: set[str], base_is_sure: bool) -> Edits:
    """Compare a file with its base. `known` marks all else that was ever shipped there."""
    shipped = {mark(block): block for block in blocks_of(base)}
    known = known | shipped.keys()
    blocks = list(_unjoined(blocks_of(live), shipped.values(), known))
    marked = list(zip(_marks_despite_headings(blocks, shipped), blocks, strict=True))
    present = {name for name, _ in marked}
    missing = [block for name, block in shipped.items() if name not in present]
    unknown = [block for name, block in marked if name not in known]
    pairs = dict(_rewordings(unknown, missing))
    replaced = set(pairs.values())

    # Headings and near misses vouch for a file only when its base is certain.
    evidence = [(name, b) for name, b in marked if base_is_sure or not b.level]
    shared = sum(name in known or (base_is_sure and b in pairs) for name, b in evidence)
    size = min(len(evidence), sum(base_is_sure or not b.level for b in shipped.values()))
    return Edits(
        blocks,
        added=[block for block in unknown if block not in pairs],
        reworded=list(pairs),
        deleted=[block for block in missing if block not in replaced],
        recognised=not unknown or (len(unknown) < len(blocks) and 2 * shared >= max(size, 1)),
    )


def _marks_despite_headings(blocks: list[Block], shipped: Mapping[str, Block]) -> Iterator[str]:
    """Mark each block as of its shipped section, where the user only renamed or nested that.

    A block that left its section for another one keeps a mark of its own: that is an edit.
    """
    homes = {_folded(block): block for block in shipped.values()}
    sections = {block.headings for block in shipped.values() if not block.level}
    standing = {block.headings for block in blocks if not block.level}
    votes: dict[tuple[str, ...], Counter[tuple[str, ...]]] = {}
    for block in blocks:
        home = None if block.level or block.headings in sections else homes.get(_folded(block))
        if home and (home.headings not in standing or block.headings[:-1] == home.headings):
            votes.setdefault(block.headings, Counter())[home.headings] += 1
    for block in blocks:
        if mark(block) in shipped:
            yield mark(block)
        elif block.level:
            yield mark(homes.get(_folded(block), block))
        elif block.headings in votes:
            yield mark(block._replace(headings=votes[block.headings].most_common(1)[0][0]))
        else:
            yield mark(block)


def _unjoined(blocks: list[Block], shipped: Iterable[Block], known: set[str]) -> Iterator[Block]:
    """Part a shipped block from lines typed over, under or into it, with no blank line."""
    prose = [_lines(block) for block in shipped if block.kind in _PROSE]
    by_first, by_last = ({lines[end]: lines for lines in prose} for end in (0, -1))
    for block in blocks:
        lines = _lines(block)
        is_changed = block.kind in _PROSE and mark(block) not in known
        originals = (by_first.get(lines[0]), by_last.get(lines[-1])) if is_changed else ()
        partings = (_parted(block, original, known) for original in originals if original)
        yield from next(filter(None, partings), [block])


def _parted(block: Block, original: list[str], known: set[str]) -> list[Block]:
    """The shipped block and each run of typed lines, or nothing if those do not stand alone."""
    lines, shipped = block.text.split("\n"), set(original)
    runs = [list(run) for _, run in groupby(lines, lambda line: line.rstrip() in shipped)]
    # Many short lines are a list without bullets. Anything else may be a wrapped sentence.
    is_list = len(original) > 2 and max(map(len, original)) < _SHORT_LINE
    for before, after in pairwise(runs):
        goes_on = after[0][:1].islower() or (len(runs) > 2 and not _ends_sentence(before[-1]))
        if not after[0][:1].strip() or (goes_on and not is_list):
            return []
    rest = block._replace(text="\n".join(line for line in lines if line.rstrip() in shipped))
    parts, start = [rest], block.start
    for run in runs:
        end = start + len(run)
        if run[0].rstrip() not in shipped:
            kind = block.kind if start == block.start else "paragraph"
            parts.append(block._replace(kind=kind, text="\n".join(run), start=start, end=end))
        start = end
    return parts if mark(rest) in known else []


def _ends_sentence(line: str) -> bool:
    return line.rstrip().endswith((".", "!", "?"))


def _lines(block: Block) -> list[str]:
    return [line.rstrip() for line in block.text.split("\n")]


def _rewordings(unknown: list[Block], missing: list[Block]) -> Iterator[tuple[Block, Block]]:
    """Pair the user's blocks with the shipped ones that they move or put in other words."""
    moved = {words(block): block for block in missing if not block.level}
    sections: dict[tuple[str, ...], list[tuple[set[str], Block]]] = {}
    for block in moved.values():
        sections.setdefault(block.headings, []).append((_vocabulary(block), block))
    for block in unknown:
        if words(block) in moved:
            yield block, moved[words(block)]
        elif not block.level and (rivals := sections.get(block.headings)):
            own = _vocabulary(block)
            shares = [
                len(own & theirs) / (min(len(own), len(theirs)) or 1)
                for theirs, _ in rivals[:_RIVALS]
            ]
            if max(shares) >= 0.5:
                yield block, rivals.pop(shares.index(max(shares)))[1]


def _vocabulary(block: Block) -> set[str]:
    return set(re.findall(r"\w+", words(block).lower()))
