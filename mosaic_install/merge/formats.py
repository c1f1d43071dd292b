"""Merge a text as its format allows, and check the result. Each merge is imported on demand."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from mosaic_install.merge.check import faults, merge_faults
from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.pieces import Clash, Piece, changed, joined, taking, whole_lines
from mosaic_install.text.formats import XML, Format


class Attempt(NamedTuple):
    text: str | None  # None if there are conflicts
    closer: bool  # it took more than a merge by lines
    pieces: Callable[[], list[Piece]]
    """Finds where the conflicts are. That is most of the work, and an upgrade does not ask."""


def merge_text(base: str, mine: str, new: str, form: Format) -> Attempt:
    """The first proposal that is clean and passes the check. The first conflict ends the search."""
    if len({base, mine, new}) < 3:
        text = changed(base, mine, new)
        return Attempt(text, False, lambda: [text])
    plain = merge_lines(base, mine, new)
    proposals = _proposals(base, mine, new, form, plain)
    refused = None  # the last clean result that failed the check, which need not be checked again
    for proposal in proposals:
        unread = iter(proposal)
        pieces = _up_to_a_clash(unread)
        result = joined(pieces)
        if result is None:
            break
        if result != refused and not faults(base, mine, new, result, form):
            return Attempt(result, proposal is not plain, pieces.copy)
        refused = result
    closer = proposal is not plain or refused is not None

    def conflicting() -> list[Piece]:
        rest = chain([[*pieces, *unread]], map(list, proposals))
        found = _with_conflicts(base, mine, new, form, rest)
        found = _without_doubles(base, mine, new, form, found, plain)
        if form.is_keyed:
            return found
        found = _without_losses(base, mine, new, form, found, plain)
        if "</" not in base + mine + new:
            return found
        from mosaic_install.merge.elements import with_whole_elements

        return with_whole_elements(base, mine, new, found, form)

    return Attempt(None, closer, conflicting)


def _up_to_a_clash(unread: Iterator[Piece]) -> list[Piece]:
    """One clash settles the verdict, so the rest of a file need not be merged yet."""
    pieces = []
    for piece in unread:
        pieces.append(piece)
        if isinstance(piece, Clash):
            break
    return pieces


def _without_doubles(
    base: str, mine: str, new: str, form: Format, found: list[Piece], plain: list[Piece]
) -> list[Piece]:
    """The conflicts that were `found`, or those by lines if they double less and are no wider.

    A closer merge pairs the wrong parts where a side changed how the text divides, as when it
    mends a fence.
    """
    if not (doubled := _doubled(base, mine, new, found)):
        return found
    if not doubled.issubset(base.split("\n")):
        found = whole_lines([Clash(base, mine, new)])  # an addition is never written twice
    by_line = _with_conflicts(base, mine, new, form, iter([plain]))
    if joined(by_line) is not None:
        return found
    doubles_less = len(_doubled(base, mine, new, by_line)) < len(doubled)
    return by_line if doubles_less and _width(by_line) <= _width(found) else found


def _without_losses(
    base: str, mine: str, new: str, form: Format, found: list[Piece], plain: list[Piece]
) -> list[Piece]:
    """The conflicts that were `found`, or else the narrowest with which no choice loses a line."""
    from mosaic_install.merge.losses import lost_lines, with_conflicts_over

    if not (lost := lost_lines(base, mine, new, found)):
        return found
    proposals = with_conflicts_over(lost, base, mine, new, found), plain
    checked = (_with_conflicts(base, mine, new, form, iter([each])) for each in proposals)
    safe = [p for p in checked if joined(p) is None and not lost_lines(base, mine, new, p)]
    return min(safe, key=_width) if safe else whole_lines([Clash(base, mine, new)])


def _width(pieces: list[Piece]) -> int:
    return sum(len(piece.mine + piece.new) for piece in pieces if isinstance(piece, Clash))


def _doubled(base: str, mine: str, new: str, pieces: list[Piece]) -> set[str]:
    """The lines that taking a side would write twice, as a conflict holds just one side's copy.

    Lines that the base already repeats, such as the marks of a fence, show nothing.
    """
    old, ours, theirs = (Counter(text.split("\n")) for text in (base, mine, new))
    picks = (Counter("".join(taking(side, pieces)).split("\n")) for side in ("mine", "new"))
    return {
        line
        for picked in picks
        for line, count in picked.items()
        if old[line] < 2 and line.strip()
        if count > max(ours[line], theirs[line], ours[line] + theirs[line] - old[line]) > 0
    }


def _with_conflicts(
    base: str, mine: str, new: str, form: Format, proposals: Iterator[list[Piece]]
) -> list[Piece]:
    """The first proposal whose settled parts pass the check; or the last, with more conflicts."""
    for pieces in proposals:
        if form.kind == "markdown" and re.search("```|~~~|<!--", base + mine + new):
            from mosaic_install.merge.enclosures import with_whole_enclosures

            pieces = with_whole_enclosures(base, mine, new, pieces)
        found = merge_faults(base, mine, new, pieces, form)
        if not found:
            return pieces
    from mosaic_install.merge.confine import confined

    return confined(base, mine, new, pieces, found, form)


def _proposals(
    base: str, mine: str, new: str, form: Format, plain: list[Piece]
) -> Iterator[Iterable[Piece]]:
    """Merges to try in turn, until one passes the check. `plain` is the merge by lines.

    Once one has a conflict, so have all that follow it.
    """
    if form.kind == "data":
        from mosaic_install.merge.keyed.document import merge_document

        yield merge_document(base, mine, new, form, plain)
    elif form.kind == "settings":
        from mosaic_install.merge.settings.by_setting import merge_settings

        yield merge_settings(base, mine, new, form, plain)
    elif form.kind == "markdown":
        from mosaic_install.merge.prose.document import markdown_merges

        yield from markdown_merges(base, mine, new, plain)
    else:
        yield from _line_merges(base, mine, new, plain)


def _line_merges(base: str, mine: str, new: str, plain: list[Piece]) -> Iterator[list[Piece]]:
    if joined(plain) is None:
        from mosaic_install.merge.moves import merge_with_moves
        from mosaic_install.merge.respaced import merge_respaced

        if (respaced := merge_respaced(base, mine, new)) is not None:
            yield [respaced]
        elif (followed := list(merge_with_moves(base, mine, new, merge_lines))) != plain:
            yield followed
    yield plain


def finished(picked: str, mine: str, new: str, form: Format) -> str | None:
    """A text whose conflicts were picked, made ready to save. None if it cannot parse."""
    if form == XML:
        from mosaic_install.text.statements import statements

        parses = [statements(text, form) is not None for text in (picked, mine, new)]
        return None if parses == [False, True, True] else picked
    if form.kind != "data":
        return picked
    from mosaic_install.merge.keyed.document import finish

    return finish(picked, mine, new, form)
