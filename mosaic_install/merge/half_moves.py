"""Find lines that a choice would drop or double, because a conflict holds one end of a move."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from mosaic_install.merge.pieces import Piece, if_each_is_taken
from mosaic_install.merge.stretches import cut_into_stretches, with_conflicts_at
from mosaic_install.text.formats import Format
from mosaic_install.text.settings.dialects import DIALECTS
from mosaic_install.text.statements import statements

_WORDING = re.compile(r"(?:\d+[.)] [^\w\n]*)?(\w.*)(?<![\s,])")
"""A line without its indent, bullet, list number and last comma, which a merge may write anew."""


class _Line(NamedTuple):
    says: Hashable
    written: str


def dropped_or_doubled(sides: list[str], picks: list[str | None], form: Format) -> set[str]:
    """The lines that a choice leaves rarer, or commoner, than either side and a merge of both.

    `sides` are the base, mine and new. A pick is None if it does not parse, and then loses all.
    """
    by_key = form.is_keyed and all(statements(text, form) is not None for text in sides)
    texts = [*sides, *(pick or "" for pick in picks)]
    versions = [_by_key(text, form) if by_key else _by_wording(text) for text in texts]
    old, ours, theirs, *picked = (Counter(line.says for line in each) for each in versions)
    wrong = set()
    for says in ours | theirs:
        allowed = ours[says], theirs[says], ours[says] + theirs[says] - old[says]
        for count in (each[says] for each in picked):
            # One more copy of a line that the base repeats, such as `fi`, shows no move.
            if count < min(allowed) or (count > max(allowed) and old[says] < 2):
                wrong.add(says)
    return _wordings(*(line.written for each in versions for line in each if line.says in wrong))


def splits_a_move(sides: list[str], picked: str) -> bool:
    """Whether a mix of sides drops or doubles a line that every version has once."""
    *counts, result = (Counter(_WORDING.findall(text)) for text in (*sides, picked))
    return any(result[line] != 1 for line in counts[0] if all(each[line] == 1 for each in counts))


def with_conflicts_over(
    lines: set[str], base: str, mine: str, new: str, pieces: list[Piece]
) -> list[Piece]:
    """`pieces`, with a conflict wherever a side or the merge has one of the `lines`."""
    stretches = cut_into_stretches(base, mine, new, pieces)
    blamed = set()
    for index, each in enumerate(stretches):
        if not lines.isdisjoint(_wordings(each.mine, each.new, *if_each_is_taken(each.merged))):
            blamed.add(index)
    return with_conflicts_at(stretches, blamed, near=0)


def _by_key(text: str, form: Format) -> list[_Line]:
    """Each statement at its address, and each key that may be set only once.

    Many maps say `type: string`, so the line alone shows no move.
    """
    written = text.split("\n")
    found = statements(text, form) or []
    said = [(each.address, each.text, each.line) for each in found]
    if form.kind == "settings":
        repeatable = DIALECTS[form.name].repeatable
        # A set, since a long value makes many statements at the line of their one key.
        keys = {(at, says.partition(" = ")[0], line) for at, says, line in said if " = " in says}
        said += (each for each in keys if not re.fullmatch(repeatable, each[1]))
    return [_Line((address, says), written[line]) for address, says, line in said]


def _by_wording(text: str) -> list[_Line]:
    return [_Line(match[1], match[0]) for match in _WORDING.finditer(text)]


def _wordings(*texts: str) -> set[str]:
    return set(_WORDING.findall("\n".join(texts)))
