"""Settle the conflicts of a merge, each by one side or by keeping both."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from mosaic_install.merge.check import faults
from mosaic_install.merge.check.balance import unbalanced_tags
from mosaic_install.merge.check.records import faults_in_code, faults_in_prose_or_settings
from mosaic_install.merge.check.spans import ends_inside_a_block
from mosaic_install.merge.diff import edits
from mosaic_install.merge.finishing import finished
from mosaic_install.merge.half_moves import splits_a_move
from mosaic_install.merge.pieces import Clash, Pick, Piece, taking
from mosaic_install.text import markdown
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.formats import XML, Format
from mosaic_install.text.statements.lines import one_includes_the_other

_CONTINUED = "\\\n"


def picked(
    pieces: Sequence[Piece], picks: Sequence[Pick], base: str, mine: str, new: str, form: Format
) -> str | None:
    """The settled text. None if it does not parse, splits a move, or fails to keep both sides."""
    next_pick = iter(picks)
    rest: list[Piece] = []  # its clashes are those that keep both sides
    for piece in pieces:
        if isinstance(piece, Clash) and (pick := next(next_pick)) != "both":
            rest.append(getattr(piece, pick))
        else:
            rest.append(piece)
    texts = ["".join(taking(side, rest)) for side in Clash._fields]
    if {"mine", "new"} <= set(picks) and _is_bad_mix([base, mine, new], texts[1], form):
        return None
    if "both" not in picks:
        return finished(texts[0], mine, new, form)
    old, ours, theirs = (finished(text, mine, new, form) or text for text in texts)
    result = _with_both_in_place(rest, picks, [base, mine, new], [old, ours, theirs], form)
    if result is not None or form.kind != "markdown":
        return result
    from mosaic_install.merge.prose.carrying import keeps_runs, with_additions

    if "mine" in picks and _is_bad_mix([base, mine, new], theirs, form):
        return None
    result = with_additions(old, ours, theirs)
    return result if result and keeps_runs(base, mine, ours, result) else None


def _with_both_in_place(
    rest: list[Piece], picks: Sequence[Pick], sides: list[str], taken: list[str], form: Format
) -> str | None:
    """`sides` are the base, mine and new. `taken` has `rest` with each in turn in its clashes."""
    (base, mine, new), (old, ours, theirs) = sides, taken
    if _has_half_a_block(rest) or _has_half_a_move(rest, base, mine, new):
        return None
    if form.kind == "lines" and _ends_a_continued_line(rest):
        return None
    ways: list[Callable[[Clash], str]] = [_one_after_the_other]
    if form.kind == "markdown":
        ways.append(_as_two_paragraphs)

    def woven_or(way: Callable[[Clash], str]) -> Callable[[Clash], str]:
        return lambda clash: _shared_lines_once(clash) if _can_weave(clash, form) else way(clash)

    record_faults = faults_in_code if form.kind == "lines" else faults_in_prose_or_settings
    for both in (*map(woven_or, ways), *ways):
        text = "".join(piece if isinstance(piece, str) else both(piece) for piece in rest)
        result = finished(text, mine, new, form)
        if result is None or faults(old, ours, theirs, result, form):
            continue
        if any(_has_shebang(side) for side in (ours, theirs)) and not _has_shebang(result):
            continue
        # An edit that reached the wrong record did so in `ours` and `theirs` too.
        if set(picks) != {"both"} or not record_faults([base, mine, new, result]):
            return result
    return None


def _is_bad_mix(sides: list[str], mixed: str, form: Format) -> bool:
    """The two ends of a move, or of an element, may be in two conflicts."""
    splits_an_element = not form.is_keyed and unbalanced_tags([*sides, mixed])
    return bool(splits_an_element) or splits_a_move(sides, mixed)


def _has_half_a_block(pieces: list[Piece]) -> bool:
    """Whether a clash replaces the start of a block, so that two starts would share one end."""
    next_line = ""
    for piece in reversed(pieces):
        is_replaced = isinstance(piece, Clash) and piece.base
        if is_replaced and any(ends_inside_a_block(text, next_line) for text in piece):
            return True
        text = piece if isinstance(piece, str) else piece.mine + piece.new
        next_line = next(filter(str.strip, split_lines(text)), next_line)
    return False


def _ends_a_continued_line(pieces: list[Piece]) -> bool:
    """Whether a clash holds the end of a command that began above it. It can have only one."""
    return any(
        isinstance(above, str) and above.endswith(_CONTINUED) and _both_end_a_command(clash)
        for above, clash in pairwise(filter(None, pieces))
        if isinstance(clash, Clash)
    )


def _both_end_a_command(clash: Clash) -> bool:
    return all(text and not text.endswith(_CONTINUED) for text in (clash.mine, clash.new))


def _has_half_a_move(pieces: list[Piece], *texts: str) -> bool:
    """Whether a side moved a line into or out of a clash. Its two sides are then of two places.

    `texts` are the base, mine and new.
    """
    base, *sides = (Counter(split_lines(text)) for text in texts)
    for clash in (piece for piece in pieces if isinstance(piece, Clash)):
        was, *versions = (set(split_lines(text)) for text in clash)
        for side, now in zip(sides, versions, strict=True):
            if any(base[line] == side[line] == 1 for line in was ^ now if line.strip()):
                return True
    return False


def _can_weave(clash: Clash, form: Format) -> bool:
    """Whether a line in two versions is one thing, and not a part of two, as `fi` may be."""
    base, mine, new = (Counter(filter(str.strip, split_lines(text))) for text in clash)
    kept_by_one = (base & (mine | new)) - (mine & new)  # weaving drops these
    if kept_by_one and not _is_flat(mine | new, form):
        return False
    ours, theirs = mine - base, new - base
    if not ours & theirs or one_includes_the_other(clash.mine, clash.new):
        return True
    shares_a_start = form.kind == "lines" and any(s.endswith(_CONTINUED) for s in ours & theirs)
    if shares_a_start and _both_end_a_command(clash):
        return False
    added = ours | theirs
    are_items = all(re.match(markdown.ITEM_OR_ROW, line.lstrip()) for line in added)
    return _is_flat(added, form) and (are_items or form.kind != "markdown")


def _is_flat(lines: Iterable[str], form: Format) -> bool:
    return form != XML and form.kind != "data" and len(set(map(markdown.indent, lines))) < 2


def _shared_lines_once(clash: Clash) -> str:
    """Both sides' lines, the user's first, less the old lines that either side removed."""
    old, ours, theirs = map(split_lines, clash)
    we_added, they_added = _added(old, ours), _added(old, theirs)
    lines: list[str] = []
    done = 0
    for start, end, new_start, new_end in edits(ours, theirs):
        lines += ours[done:start]
        differing = [(ours[at], at in we_added) for at in range(start, end)]
        differing += [(theirs[at], at in they_added) for at in range(new_start, new_end)]
        for line, is_added in differing:
            # One blank line stays where old text goes, to part what stood around it.
            parts_text = not line.strip() and (not lines or lines[-1].strip())
            if is_added or parts_text:
                lines.append(line)
        done = end
    return "".join(lines + ours[done:])


def _added(old: list[str], side: list[str]) -> set[int]:
    """The places of the lines that a side wrote, which may repeat old ones, as `---` does."""
    gained = Counter(side) - Counter(old)
    changed = (at for edit in edits(old, side) for at in range(edit.new_start, edit.new_end))
    return {at for at in changed if side[at] in gained or not side[at].strip()}


def _one_after_the_other(clash: Clash) -> str:
    if _has_shebang(clash.new) and not _has_shebang(clash.mine):
        return clash.new + clash.mine
    return clash.mine + clash.new


def _has_shebang(text: str) -> bool:
    """It counts only on a file's first line."""
    return text.startswith("#!")


def _as_two_paragraphs(clash: Clash) -> str:
    return f"{clash.mine}\n{clash.new}"
