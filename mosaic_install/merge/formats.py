"""Merge a text as its format allows, and check the result. Each merge is imported on demand."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mosaic_install.merge.check import faults
from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.pieces import Clash, Piece, changed, joined
from mosaic_install.text.formats import Format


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
        from mosaic_install.merge.locating import Locator

        tried = [[*pieces, *unread], *map(list, proposals)]
        return Locator(base, mine, new, form).located(tried, plain)

    return Attempt(None, closer, conflicting)


def _up_to_a_clash(unread: Iterator[Piece]) -> list[Piece]:
    """One clash settles the verdict, so the rest of a file need not be merged yet."""
    pieces = []
    for piece in unread:
        pieces.append(piece)
        if isinstance(piece, Clash):
            break
    return pieces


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
        from mosaic_install.merge.respaced import merge_reindented, merge_respaced

        if respaced := merge_respaced(base, mine, new) or merge_reindented(base, mine, new):
            yield [respaced]
        elif (followed := list(merge_with_moves(base, mine, new, merge_lines))) != plain:
            yield followed
    yield plain
