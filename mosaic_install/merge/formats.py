"""Merge a text as its format allows, and check the result. Each merge is imported on demand."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from mosaic_install.merge.check import faults, merge_faults
from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.pieces import Clash, Piece, changed, joined, taking, whole_lines
from mosaic_install.text.formats import XML, Format

_MOST_WIDENINGS = 6  # a wider conflict can take in one end of another move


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
        return _without_half_moves(base, mine, new, form, found, plain)

    return Attempt(None, closer, conflicting)


def _up_to_a_clash(unread: Iterator[Piece]) -> list[Piece]:
    """One clash settles the verdict, so the rest of a file need not be merged yet."""
    pieces = []
    for piece in unread:
        pieces.append(piece)
        if isinstance(piece, Clash):
            break
    return pieces


def _without_half_moves(
    base: str, mine: str, new: str, form: Format, found: list[Piece], plain: list[Piece]
) -> list[Piece]:
    """The conflicts that were `found`, widened until no choice drops or doubles a line.

    Those by lines may be narrower. A closer merge pairs the wrong parts where a side changed how
    the text divides, as when it mends a fence.
    """
    from mosaic_install.merge.half_moves import dropped_or_doubled, with_conflicts_over

    def harmed(pieces: list[Piece]) -> set[str]:
        taken = ("".join(taking(side, pieces)) for side in ("mine", "new"))
        picks = [finished(text, mine, new, form) for text in taken]
        return dropped_or_doubled([base, mine, new], picks, form)

    def widened(pieces: list[Piece]) -> list[Piece]:
        lines: set[str] = set()
        for _ in range(_MOST_WIDENINGS):
            if joined(pieces) is not None:
                break
            if not (wrong := harmed(pieces)):
                return pieces
            lines |= wrong
            wider = with_conflicts_over(lines, base, mine, new, pieces)
            pieces = _with_conflicts(base, mine, new, form, iter([wider]))
        return whole_lines([Clash(base, mine, new)])

    if not harmed(found):
        return found
    by_line = _with_conflicts(base, mine, new, form, iter([plain]))
    return min(widened(found), widened(by_line), key=_width)


def _width(pieces: list[Piece]) -> int:
    return sum(len(piece.mine + piece.new) for piece in pieces if isinstance(piece, Clash))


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
            break
    else:
        from mosaic_install.merge.confine import confined

        pieces = confined(base, mine, new, pieces, found, form)
    if form.is_keyed or "</" not in base + mine + new or joined(pieces) is not None:
        return pieces
    from mosaic_install.merge.elements import with_whole_elements

    return with_whole_elements(base, mine, new, pieces, form)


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
