"""Merge a value of several lines, such as a prompt or a script."""

import re
from itertools import pairwise
from typing import NamedTuple

from mosaic_install.merge.check.records import faults_in_code
from mosaic_install.merge.diff import edits, kept
from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.pieces import Clash, Piece, joined
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.statements.lines import includes

_OPEN_SENTENCE = re.compile(r"\s*(?:[^\s=]+ +){2,}[^\s=]*[\w,]\s*")


class _Change(NamedTuple):
    """`lines` take the place of the base's from `start` to `end`."""

    start: int
    end: int
    lines: list[str]

    @property
    def adds_lines(self) -> bool:
        return len(self.lines) > self.end - self.start


def merge_long_value(base: str, mine: str, new: str, is_script: bool = False) -> list[Piece]:
    """Merge by line, where edits to neighbouring lines are no conflict unless one runs on."""
    pieces: list[Piece] = []
    for piece in merge_lines(base, mine, new):
        merged = _neighbours(piece, is_script) if isinstance(piece, Clash) else None
        pieces.append(piece if merged is None else merged)
    if (result := joined(pieces)) is not None and faults_in_code([base, mine, new, result]):
        return [Clash(base, mine, new)]
    return pieces


def _neighbours(clash: Clash, is_script: bool) -> str | None:
    base, mine, new = map(split_lines, clash)
    by_place: dict[tuple[int, int], _Change] = {}
    for side in (mine, new):
        for start, end, new_start, new_end in edits(base, side):
            change = _Change(start, end, side[new_start:new_end])
            fuller = _fuller(change, by_place.get((start, end), change))
            if fuller is None:
                return None
            by_place[start, end] = fuller
    changes = sorted(by_place.values())
    if any(_interfere(above, below, is_script) for above, below in pairwise(changes)):
        return None
    for start, end, lines in reversed(changes):
        base[start:end] = lines
    return "".join(base)


def _fuller(one: _Change, other: _Change) -> _Change | None:
    """Of two changes to the same lines, the one that makes the other and adds lines to it.

    Where the lesser also removed a line, those added lines may be that line reworded.
    """
    if one == other:
        return one
    lesser, fuller = sorted((one, other), key=lambda change: len(change.lines))
    is_in_order = len(kept(lesser.lines, fuller.lines)) == len(lesser.lines)
    is_included = is_in_order and includes("".join(fuller.lines), "".join(lesser.lines))
    return fuller if is_included and len(lesser.lines) >= lesser.end - lesser.start else None


def _interfere(above: _Change, below: _Change, is_script: bool) -> bool:
    if above.end != below.start:
        return above.end > below.start
    # Beside a removal, nothing shows whether the other side's lines belong to what went.
    if not above.lines or not below.lines or (above.adds_lines and below.adds_lines):
        return True
    return _runs_on(above.lines[-1], below.lines[0], is_script)


def _runs_on(line: str, following: str, is_script: bool) -> bool:
    if is_script:
        return line.rstrip().endswith(("\\", "|", "&&"))
    return bool(_OPEN_SENTENCE.fullmatch(line)) and bool(re.match(r"\s*[a-z\d]", following))
