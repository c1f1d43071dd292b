"""Find where a merge's conflicts are, so that either side can be taken."""

import re

from mosaic_install.merge.check import merge_faults
from mosaic_install.merge.finishing import finished
from mosaic_install.merge.half_moves import dropped_or_doubled, with_conflicts_over
from mosaic_install.merge.pieces import Clash, Piece, if_each_is_taken, joined, whole_lines
from mosaic_install.text.formats import Format
from mosaic_install.text.visible import missing_fence

_MOST_WIDENINGS = 6  # a wider conflict can take in one end of another move


class Locator:
    """The three versions of a file, for the steps that all need them."""

    def __init__(self, base: str, mine: str, new: str, form: Format) -> None:
        self.texts, self.form = (base, mine, new), form
        self.harm_cache: dict[tuple[Piece, ...], set[str]] = {}

    def located(self, proposals: list[list[Piece]], plain: list[Piece]) -> list[Piece]:
        """The merge with its conflicts, given the merges that were tried and the one by lines.

        Where a choice would drop or double a line, those by lines may be narrower. So they may
        where a side mends a fence, since a closer merge then pairs the wrong parts.
        """
        found = self._checked(proposals)
        is_markdown = self.form.kind == "markdown"
        if self._harmed(found) or (is_markdown and missing_fence(self.texts[0])):
            starts = [found] if proposals == [plain] else [found, self._checked([plain])]
            found = min(map(self._widened, starts), key=_width)
        if self.form.kind == "lines":
            from mosaic_install.merge.blocks import with_whole_blocks

            return with_whole_blocks(*self.texts, found, self.form)
        if not is_markdown:
            return found
        from mosaic_install.merge.prose.placing import Page

        page = Page(*self.texts, self.form)
        wide = [found]
        if (wider := page.with_whole_sections(found)) is not None:
            wide.append(self._widened(self._checked([wider])))
        narrow = map(page.narrowed, proposals if plain in proposals else (*proposals, plain))
        return page.cheapest(wide, (each for each in narrow if each and self._is_sound(each)))

    def _checked(self, proposals: list[list[Piece]]) -> list[Piece]:
        """The first proposal whose settled parts pass the check, or the last one confined."""
        for pieces in map(self._with_whole_enclosures, proposals):
            found = merge_faults(*self.texts, pieces, self.form)
            if not found:
                break
        else:
            from mosaic_install.merge.confine import confined

            pieces = confined(*self.texts, pieces, found, self.form)
            wider = self._with_whole_enclosures(pieces)
            if wider != pieces and not merge_faults(*self.texts, wider, self.form):
                pieces = wider
        return self._with_whole_elements(pieces)

    def _is_sound(self, pieces: list[Piece]) -> bool:
        """Whether its conflicts need no widening."""
        whole = self._with_whole_elements(self._with_whole_enclosures(pieces))
        return whole == pieces and not self._harmed(pieces)

    def _harmed(self, pieces: list[Piece]) -> set[str]:
        """The lines that a choice would drop or double."""
        if (key := tuple(pieces)) not in self.harm_cache:
            taken = if_each_is_taken(pieces)
            picks = [finished(text, *self.texts[1:], self.form) for text in taken]
            self.harm_cache[key] = dropped_or_doubled(list(self.texts), picks, self.form)
        return self.harm_cache[key]

    def _widened(self, pieces: list[Piece]) -> list[Piece]:
        lines: set[str] = set()
        for _ in range(_MOST_WIDENINGS):
            if joined(pieces) is not None:
                break
            if not (wrong := self._harmed(pieces)):
                return pieces
            lines |= wrong
            pieces = self._checked([with_conflicts_over(lines, *self.texts, pieces)])
        return whole_lines([Clash(*self.texts)])

    def _with_whole_enclosures(self, pieces: list[Piece]) -> list[Piece]:
        if self.form.kind != "markdown" or not re.search("```|~~~|<!--", "".join(self.texts)):
            return pieces
        from mosaic_install.merge.enclosures import with_whole_enclosures

        return with_whole_enclosures(*self.texts, pieces)

    def _with_whole_elements(self, pieces: list[Piece]) -> list[Piece]:
        if self.form.is_keyed or "</" not in "".join(self.texts) or joined(pieces) is not None:
            return pieces
        from mosaic_install.merge.elements import with_whole_elements

        return with_whole_elements(*self.texts, pieces, self.form)


def _width(pieces: list[Piece]) -> int:
    return sum(len(piece.mine + piece.new) for piece in pieces if isinstance(piece, Clash))
