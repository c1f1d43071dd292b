"""Tell where a page's conflicts end up, since the release may have put their lines elsewhere."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

from mosaic_install.merge.pieces import Clash, taking
from mosaic_install.merge.three_way import Merged
from mosaic_install.text.encoding import decode
from mosaic_install.text.visible import headings


def new_headings(merged: Merged) -> Iterator[str | None]:
    """For each conflict, the heading that the user's side would come under, unless it is theirs."""
    texts = taking("mine", merged.pieces)
    title_now = _titles("".join(texts))
    title_before = _titles(decode(merged.versions.mine) or "")
    conflicts, line = iter(merged.conflicts), 1
    for piece, text in zip(merged.pieces, texts, strict=True):
        if isinstance(piece, Clash):
            # Its first line with text may be a heading, and an empty side stands nowhere.
            below = text.removesuffix(text.lstrip()).count("\n") + 1
            now, before = title_now(line + below), title_before(next(conflicts).line + below)
            yield now if text.strip() and now != before else None
        line += text.count("\n")


def _titles(text: str) -> Callable[[int], str | None]:
    """Gives the title of the last heading above a line."""
    found = sorted(headings(text).items())
    starts = [line for line, _ in found]
    titles = [None, *(heading.title for _, heading in found)]
    return lambda line: titles[bisect_left(starts, line)]
