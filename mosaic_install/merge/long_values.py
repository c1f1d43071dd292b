"""Merge a value of several lines, such as a prompt or a script."""

import re
from itertools import pairwise
from typing import NamedTuple

from mosaic_install.merge.diff import edits
from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.pieces import Clash, Piece
from mosaic_install.text.encoding import split_lines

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
    return pieces


def _neighbours(clash: Clash, is_script: bool) -> str | None:
    base, mine, new = map(split_lines, clash)
    changes = sorted(
        _Change(edit.start, edit.end, side[edit.new_start : edit.new_end])
        for side in (mine, new)
        for edit in edits(base, side)
    )
    if any(_interfere(above, below, is_script) for above, below in pairwise(changes)):
        return None
    for start, end, lines in reversed(changes):
        base[start:end] = lines
    return "".join(base)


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
