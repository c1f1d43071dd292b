"""Weigh the ways to place a page's conflicts, by what taking a side would do.

A conflict that keeps an edit under its old heading brings that heading back, and the release's text
below was not written for it. So a wide conflict takes that text in too, and a narrow one holds just
the edit, in the release's layout.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mosaic_install.merge.check import Fault, merge_faults
from mosaic_install.merge.check.fault import Address, Placed
from mosaic_install.merge.check.frames import enclosing_blocks
from mosaic_install.merge.pieces import Clash, Piece, if_each_is_taken, joined, taking
from mosaic_install.merge.stretches import Stretch, cut_into_stretches, with_conflicts_at
from mosaic_install.merge.suspects import names_at_fault, names_by_stretch, versions_of
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.formats import Format
from mosaic_install.text.statements import statements
from mosaic_install.text.visible import is_fence, open_marks

_COST_OF_MISPLACING = 20
"""A statement at an address where neither side has it is as bad as this many that are given up."""
_HEADING_LINE = re.compile(r"#{1,6} ")
"""In a fence too, since one side may leave a fence open by mistake."""


class _Version(NamedTuple):
    text: str
    placed: set[Placed]
    """Its statements. Their addresses lack the document's title, which either side may change."""
    said: set[str]
    """The same, without addresses."""


class _Surroundings(NamedTuple):
    heading: str | None
    in_comment: bool
    blocks: Address


class Page:
    """The three versions of a Markdown file."""

    def __init__(self, base: str, mine: str, new: str, form: Format) -> None:
        self.form, self.texts = form, (base, mine, new)
        self.base, self.mine, self.new = (read_version(text, form) for text in self.texts)
        self.known = self.mine.placed | self.new.placed

    def cheapest(self, wide: list[list[Piece]], narrow: Iterable[list[Piece]]) -> list[Piece]:
        """A narrow way usually misplaces an edit, so none is tried if a wide one costs less."""
        costs = [(self._cost(pieces), pieces) for pieces in wide]
        if all(cost > _COST_OF_MISPLACING for cost, _ in costs):
            costs += ((self._cost(pieces), pieces) for pieces in narrow)
        return min(costs, key=lambda way: way[0])[1]

    def with_whole_sections(self, pieces: list[Piece]) -> list[Piece] | None:
        """With conflicts too for the release's text that would be under an old heading, if any."""
        if_mine, _ = self._picks(pieces)
        old_addresses = {address for address, _ in self.base.placed}
        strays = {text for address, text in if_mine.placed - self.known if address in old_addresses}
        found = {Fault("missing", *each) for each in self.new.placed if each[1] in strays}
        if not found:
            return None
        stretches = cut_into_stretches(*self.texts, pieces)
        edited = [i for i, s in enumerate(stretches) if s.mine != s.new]
        return self._with_conflicts_over(found, stretches, edited)

    def narrowed(self, proposal: list[Piece]) -> list[Piece] | None:
        """With a conflict for each edit of the user's that the check finds out of place.

        None if the check finds more than that, or if an edit may not go where the release took
        its line.
        """
        found = merge_faults(*self.texts, proposal, self.form)
        faulty = {fault.text for fault in found}
        written = self.mine.said - self.base.said - self.new.said
        removed = self.base.said - self.mine.said
        if not faulty <= written | removed:
            return None
        pieces = self._asking_about(found, proposal) if found else proposal
        if joined(pieces) is not None:
            return None
        if_mine, if_new = self._picks(pieces)
        is_choice = _agree(if_mine, self.mine, faulty) and _agree(if_new, self.new, faulty)
        # A rewording goes where its line went, but nothing vouches for the place of an addition.
        is_vouched_for = not faulty or all(map(_only_rewords, _clashes(pieces)))
        return pieces if is_choice and is_vouched_for and self._stays_put(if_mine) else None

    def _asking_about(self, found: set[Fault], proposal: list[Piece]) -> list[Piece]:
        # The release stands in for the base, since it left the lines of a settled edit alone.
        with_edits = "".join(taking("new", proposal))
        stretches = cut_into_stretches(self.new.text, with_edits, self.new.text, proposal)
        edited = [i for i, s in enumerate(stretches) if s.new != s.mine == joined(s.merged)]
        return self._with_conflicts_over(found, stretches, edited)

    def _with_conflicts_over(
        self, found: set[Fault], stretches: list[Stretch], edited: list[int]
    ) -> list[Piece]:
        held = names_by_stretch(versions_of(stretches, self.form), edited)
        names = names_at_fault(found)
        return with_conflicts_at(stretches, {i for i in edited if names & held[i]}, near=0)

    def _stays_put(self, picked: _Version) -> bool:
        """Whether the user's lines keep their tags and comments, and any heading that is left."""
        base, new = (set(each.text.split("\n")) for each in (self.base, self.new))
        before, after = _surroundings(self.mine.text), _surroundings(picked.text)
        for line in (before.keys() & after.keys()) - base - new:
            was, now = before[line], after[line]
            leaves_its_section = now.heading != was.heading and was.heading in new
            if leaves_its_section or (was.in_comment, was.blocks) != (now.in_comment, now.blocks):
                return False
        return True

    def _cost(self, pieces: list[Piece]) -> int:
        if_mine, if_new = self._picks(pieces)
        misplaced = {text for _, text in (if_mine.placed | if_new.placed) - self.known}
        given_up = (
            (self.new.said - if_mine.said) | (self.mine.said - if_new.said)
        ) - self.base.said
        return len(misplaced) * _COST_OF_MISPLACING + len(given_up)

    def _picks(self, pieces: list[Piece]) -> Iterator[_Version]:
        return (read_version(text, self.form) for text in if_each_is_taken(pieces))


def read_version(text: str, form: Format) -> _Version:
    found = statements(text, form) or []
    title = next((each.opens for each in found if each.kind == "title"), None)
    addresses = {each.address for each in found}
    untitled = {at: tuple(part for part in at if part != title) for at in addresses}
    placed = {(untitled[each.address], each.text) for each in found}
    return _Version(text, placed, {each.text for each in found})


def _agree(picked: _Version, side: _Version, said: set[str]) -> bool:
    """Whether a pick has just those of some statements that its side has.

    Its lines count too, since code reads as prose once a fence that was left open is mended.
    """
    lines = {line.strip() for line in split_lines(picked.text)}
    return said & (picked.said | lines) == said & side.said


def _clashes(pieces: list[Piece]) -> Iterator[Clash]:
    return (piece for piece in pieces if isinstance(piece, Clash))


def _only_rewords(clash: Clash) -> bool:
    """Whether the user wrote no more lines than they removed, each half from the removed words."""
    base, mine = ({line for line in split_lines(text) if line.strip()} for text in clash[:2])
    old_words = set(re.findall(r"\w+", "".join(base - mine)))
    written = [re.findall(r"\w+", line) for line in mine - base]
    are_alike = all(2 * sum(map(old_words.__contains__, line)) >= len(line) for line in written)
    return are_alike and len(mine) <= len(base)


def _surroundings(text: str) -> dict[str, _Surroundings]:
    """Those of each line that is no heading itself."""
    lines = text.split("\n")
    blocks = enclosing_blocks(text, set(lines))
    found, heading = {}, None
    for line, mark in zip(lines, [None, *open_marks(split_lines(text))], strict=False):
        if _HEADING_LINE.match(line):
            heading = line
        else:
            in_comment = bool(mark) and not is_fence(mark)
            found[line] = _Surroundings(heading, in_comment, blocks.get(line, ()))
    return found
