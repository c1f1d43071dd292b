"""Settle the conflicts of a merge, each by one side or by keeping both."""

from collections.abc import Callable, Sequence

from mosaic_install.merge.check import faults
from mosaic_install.merge.diff import edits
from mosaic_install.merge.formats import finished
from mosaic_install.merge.pieces import Clash, Pick, Piece, taking
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.formats import Format


def picked(
    pieces: Sequence[Piece], picks: Sequence[Pick], mine: str, new: str, form: Format
) -> str | None:
    """The settled text. None if it does not parse, or if keeping both sides fails the check."""
    next_pick = iter(picks)
    rest: list[Piece] = []  # its clashes are those that keep both sides
    for piece in pieces:
        if isinstance(piece, Clash) and (pick := next(next_pick)) != "both":
            rest.append(getattr(piece, pick))
        else:
            rest.append(piece)
    texts = ["".join(taking(side, rest)) for side in Clash._fields]
    if "both" not in picks:
        return finished(texts[0], mine, new, form)
    old, ours, theirs = (finished(text, mine, new, form) or text for text in texts)
    ways: list[Callable[[Clash], str]] = [_shared_lines_once, _one_after_the_other]
    if form.kind == "markdown":
        ways.append(_as_two_paragraphs)
    for both in ways:
        text = "".join(piece if isinstance(piece, str) else both(piece) for piece in rest)
        result = finished(text, mine, new, form)
        if result is not None and not faults(old, ours, theirs, result, form):
            return result
    return None


def _shared_lines_once(clash: Clash) -> str:
    """Both sides' lines, the user's first, less the old lines that either side removed."""
    old = set(split_lines(clash.base))
    ours, theirs = split_lines(clash.mine), split_lines(clash.new)
    lines: list[str] = []
    done = 0
    for start, end, new_start, new_end in edits(ours, theirs):
        differing = ours[start:end] + theirs[new_start:new_end]
        lines += ours[done:start] + [s for s in differing if s not in old or not s.strip()]
        done = end
    return "".join(lines + ours[done:])


def _one_after_the_other(clash: Clash) -> str:
    return clash.mine + clash.new


def _as_two_paragraphs(clash: Clash) -> str:
    return f"{clash.mine}\n{clash.new}"
