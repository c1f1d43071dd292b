"""Weigh the ways to place a page's conflicts, by what taking a side would do.

A conflict that keeps an edit under its old heading brings that heading back, and the release's text
below was not written for it. So the conflict either takes that text in too, or holds just the edit,
in the release's layout.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mosaic_install.merge.check import Fault, merge_faults
from mosaic_install.merge.check.fault import Placed
from mosaic_install.merge.pieces import Clash, Piece, joined, taking
from mosaic_install.merge.stretches import Stretch, cut_into_stretches, with_conflicts_at
from mosaic_install.merge.suspects import names_at_fault, names_by_stretch, versions_of
from mosaic_install.text.formats import Format
from mosaic_install.text.statements import statements

_MISPLACED = 20
"""One statement under another heading is as bad as this many that are given up."""
_HEADING_LINE = re.compile(r"#{1,6} ")
"""In a fence too, since one side may leave a fence open by mistake."""


class Narrow(NamedTuple):
    pieces: list[Piece]
    in_doubt: set[str]
    """The user's statements that the check finds out of place, if only inside other tags."""


class _Harm(NamedTuple):
    """What taking either side does to statements."""

    misplaced: int
    """Those at an address where neither side has them."""
    given_up: int
    """The other side's new ones that are left out."""

    @property
    def cost(self) -> int:
        return self.misplaced * _MISPLACED + self.given_up


class Page:
    """The three versions of a Markdown file."""

    def __init__(self, base: str, mine: str, new: str, form: Format) -> None:
        self.base, self.mine, self.new, self.form = base, mine, new, form
        old, ours, theirs = map(self._placed, (base, mine, new))
        self.known, self.shipped = ours | theirs, theirs
        self.old_addresses = {address for address, _ in old}
        self.was, self.has, self.ships = map(_texts, (old, ours, theirs))

    def with_whole_sections(self, pieces: list[Piece]) -> list[Piece] | None:
        """A conflict too for what the release would have under an old heading. None if nothing."""
        misplaced = self._placed(_picks(pieces)[0]) - self.known
        strays = {text for address, text in misplaced if address in self.old_addresses}
        found = {Fault("missing", *each) for each in self.shipped if each[1] in strays}
        if not found:
            return None
        stretches = cut_into_stretches(self.base, self.mine, self.new, pieces)
        edited = [i for i, s in enumerate(stretches) if s.mine != s.new]
        return self._with_conflicts_over(found, stretches, edited)

    def in_place(self, pieces: list[Piece]) -> Narrow | None:
        """A proposal, with a conflict for each edit of the user's that fails the check.

        None if anything else fails it, or if an edit would leave a section that is still there.
        """
        found = merge_faults(self.base, self.mine, self.new, pieces, self.form)
        faulty = {fault.text for fault in found}
        if not faulty <= (self.has - self.was - self.ships) | (self.was - self.has):
            return None
        if found:
            # The release stands in for the base, since it left these lines as they were.
            stretches = cut_into_stretches(self.new, _picks(pieces)[1], self.new, pieces)
            edited = [i for i, s in enumerate(stretches) if s.new != s.mine == joined(s.merged)]
            pieces = self._with_conflicts_over(found, stretches, edited)
        if_mine, if_new = _picks(pieces)
        sides = (if_mine, self.has), (if_new, self.ships)
        are_disputed = all(self._agree(picked, side, faulty) for picked, side in sides)
        if joined(pieces) is not None or not are_disputed or self._strays_in(if_mine):
            return None
        return Narrow(pieces, faulty)

    def least_harmful(self, wide: list[list[Piece]], narrow: Iterable[Narrow]) -> list[Piece]:
        """The `wide` ways pass the check. The others are worked out only if they could be better."""
        weighed = ((pieces, self._harm(pieces, set())) for pieces in wide)
        best, first = min(weighed, key=lambda way: way[1].cost)
        least = first.cost
        for pieces, in_doubt in narrow if least > _MISPLACED else ():
            harm = self._harm(pieces, in_doubt)
            # An edit goes where the release took its line, but nothing vouches for an addition.
            is_risky = _adds_lines(pieces) and harm.misplaced > first.misplaced
            if harm.cost < least and not is_risky:
                best, least = pieces, harm.cost
        return best

    def _with_conflicts_over(
        self, found: set[Fault], stretches: list[Stretch], edited: list[int]
    ) -> list[Piece]:
        said = names_by_stretch(versions_of(stretches, self.form), edited)
        names = names_at_fault(found)
        return with_conflicts_at(stretches, {i for i in edited if names & said[i]}, near=0)

    def _agree(self, picked: str, side: set[str], texts: set[str]) -> bool:
        """Whether a pick has just those of these statements that its side has.

        Its lines count too, since code reads as prose once a fence that was left open is mended.
        """
        said = _texts(self._placed(picked)) | {line.strip() for line in picked.split("\n")}
        return texts & said == texts & side

    def _strays_in(self, picked: str) -> bool:
        before, after = _headings_above(self.mine), _headings_above(picked)
        shipped = set(self.new.split("\n"))
        own = before.keys() - shipped - set(self.base.split("\n"))
        return any(before[s] != after[s] and before[s] in shipped for s in own & after.keys())

    def _harm(self, pieces: list[Piece], in_doubt: set[str]) -> _Harm:
        if_mine, if_new = map(self._placed, _picks(pieces))
        misplaced = _texts((if_mine | if_new) - self.known) | in_doubt
        given_up = (self.ships - _texts(if_mine)) | (self.has - _texts(if_new))
        return _Harm(len(misplaced), len(given_up - self.was))

    def _placed(self, text: str) -> set[Placed]:
        """Without the document's title, which either side may change."""
        found = statements(text, self.form) or []
        title = next((each.opens for each in found if each.kind == "title"), None)
        return {(tuple(part for part in s.address if part != title), s.text) for s in found}


def _texts(placed: set[Placed]) -> set[str]:
    return {text for _, text in placed}


def _picks(pieces: list[Piece]) -> tuple[str, str]:
    return "".join(taking("mine", pieces)), "".join(taking("new", pieces))


def _adds_lines(pieces: list[Piece]) -> bool:
    clashes = (piece for piece in pieces if isinstance(piece, Clash))
    return any(_filled_lines(clash.mine) > _filled_lines(clash.base) for clash in clashes)


def _filled_lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))


def _headings_above(text: str) -> dict[str, str | None]:
    """The nearest one, for each line that is no heading itself."""
    found, heading = {}, None
    for line in text.split("\n"):
        if _HEADING_LINE.match(line):
            heading = line
        else:
            found[line] = heading
    return found
