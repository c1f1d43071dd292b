"""Merge a Markdown file, and check that the result says only what the two sides said."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.pieces import Clash, Piece, joined, surplus
from mosaic_install.merge.prose import numbering
from mosaic_install.merge.prose.sections import follow_moves
from mosaic_install.merge.prose.units import blocks_of, cut
from mosaic_install.merge.prose.weave import weave
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.markdown import front_end

_NUMBERED = re.compile(r"#* ?(?:[A-Za-z]+ )?(\d+(?:\.\d+)*)[.):] ")


def markdown_merges(base: str, mine: str, new: str, plain: list[Piece]) -> Iterator[list[Piece]]:
    """`plain`, the merge by lines, if it is clean; and then the closer merge."""
    fronts, bodies = zip(*map(_front_and_body, (base, mine, new)), strict=True)
    both_changed = len(set(fronts)) == 3
    if joined(plain) is not None and not both_changed:
        yield plain
    if all(fronts[1:]) if both_changed else any(fronts):
        front, by_line = _merge_front(*fronts), merge_lines(*bodies)
        if both_changed and joined(by_line) is not None:
            yield plain if joined(front + by_line) == joined(plain) is not None else front + by_line
        old, ours, theirs = bodies
        yield front + _merge_body(old, ours, theirs, by_line)
    else:
        yield _merge_body(base, mine, new, plain)


def _front_and_body(text: str) -> tuple[str, str]:
    lines = text.split("\n") if text.startswith("---") else [""]
    front = "".join(line + "\n" for line in lines[: front_end(lines) or 0])
    return front, text[len(front) :]


def _merge_front(base: str, mine: str, new: str) -> list[Piece]:
    if len({base, mine, new}) < 3:
        return [new if mine == base else mine]
    from mosaic_install.merge.keyed.document import merge_document

    old, ours, theirs = ("".join(split_lines(text)[1:-1]) for text in (base, mine, new))
    opening, *_, closing = split_lines(mine)
    plain = merge_lines(old, ours, theirs)
    return [opening, *merge_document(old, ours, theirs, "yaml", plain), closing]


def _merge_body(base: str, mine: str, new: str, plain: list[Piece]) -> list[Piece]:
    texts = follow_moves(base, mine, new)
    recount = numbering.can_recount(*texts)
    old, ours, theirs = map(numbering.without_numbers, texts) if recount else texts
    pieces = weave(old, ours, theirs, cut)
    settled = "".join(piece for piece in pieces if not isinstance(piece, Clash))
    versions = (old, ours, theirs, settled)
    if surplus(*map(_statements, versions)) or _misplaces_text(*versions):
        return plain
    return numbering.with_numbers(pieces) if recount else pieces


def _misplaces_text(*versions: str) -> bool:
    """Whether text that one side moved is now doubled, or back after the other removed it.

    A word that the base has just once marks its text wherever that goes, however it is wrapped.
    """
    lines = [set(Counter(text.split("\n")).items()) for text in versions]
    steady = set.intersection(*lines)
    base, mine, new, merged = (Counter(_long_words(side - steady)) for side in lines)
    suspects = {
        word
        for word, count in base.items()
        if count == max(mine[word], new[word]) == 1 and merged[word] > min(mine[word], new[word])
    }
    return bool(suspects and suspects.difference(_long_words(steady)))


def _long_words(lines: set[tuple[str, int]]) -> list[str]:
    return re.findall(r"\w{4,}", "".join(f"{line}\n" * count for line, count in lines))


def _statements(text: str) -> list[tuple[str, ...]]:
    """What must not be doubled: a long block anywhere; a short one, or a number, in a section."""
    return [
        statement
        for block in blocks_of(text)
        for statement in _stated(block.headings[-1:], block.kind, block.text)
    ]


@lru_cache(maxsize=4096)  # most blocks are the same in every version
def _stated(section: tuple[str, ...], kind: str, text: str) -> list[tuple[str, ...]]:
    found: list[tuple[str, ...]] = []
    words = " ".join(text.split())
    if any(map(str.isalpha, words)):
        found.append((words,) if len(words) > 60 else (*section, words))
    number = _NUMBERED.match(words) if kind in ("heading", "item") else None
    if number and number[1].lstrip("0") not in ("1", numbering.BLANK_NUMBER):
        found.append((*section, kind, number[1]))
    return found
