"""Merge a Markdown file: its front matter by key, and its body section by section."""

from collections.abc import Iterable, Iterator
from itertools import chain

from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.pieces import Piece, changed, joined
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.formats import FRONT_MATTER
from mosaic_install.text.markdown import front_end


def markdown_merges(
    base: str, mine: str, new: str, plain: list[Piece]
) -> Iterator[Iterable[Piece]]:
    """`plain`, the merge by lines, if it is clean; and then the closer merge."""
    fronts, bodies = zip(*map(_front_and_body, (base, mine, new)), strict=True)
    both_changed = len(set(fronts)) == 3
    if joined(plain) is not None and not both_changed:
        yield plain
    from mosaic_install.merge.prose.body import merge_body  # most merges end above

    if not (all(fronts[1:]) if both_changed else any(fronts)):
        yield merge_body(base, mine, new)
        return
    front = _merge_front(*fronts)
    if both_changed and joined(by_line := merge_lines(*bodies)) is not None:
        is_same = joined(plain) is not None and joined(plain) == joined(front + by_line)
        yield plain if is_same else front + by_line
    yield chain(front, merge_body(*bodies))


def _front_and_body(text: str) -> tuple[str, str]:
    if not text.startswith("---"):
        return "", text
    lines = text.split("\n")
    front = "".join(line + "\n" for line in lines[: front_end(lines) or 0])
    return front, text[len(front) :]


def _merge_front(base: str, mine: str, new: str) -> list[Piece]:
    if len({base, mine, new}) < 3:
        return [changed(base, mine, new)]
    from mosaic_install.merge.keyed.document import merge_document

    old, ours, theirs = ("".join(split_lines(text)[1:-1]) for text in (base, mine, new))
    opening, *_, closing = split_lines(mine)
    plain = merge_lines(old, ours, theirs)
    return [opening, *merge_document(old, ours, theirs, FRONT_MATTER, plain), closing]
