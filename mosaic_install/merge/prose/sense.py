"""Notice edits that turn a text round, after which the other side's edit says something else."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mosaic_install.merge.prose.units import Unit, cut

_NEGATION = (
    r"(?i)\b(?:no|not|never|none|nothing|neither|nor|without|unless|except|cannot|avoid|dont"
    r"|forbid(?:den)?|prohibit(?:ed)?|disallow(?:ed)?|deny|denied|banned|off-limits)\b|n['’]t\b"
)
# Put in each other's place, these say the opposite, or make a duty of a choice.
_POLES = (
    r"(?i)\b(always|sometimes|rarely|before|after|most|least|more|less|fewer|above|below|over"
    r"|under|min|max|minimum|maximum|must|may|can|should|required|optional|true|false|on|off"
    r"|enable|disable|include|exclude|allow|block|accept|reject|keep|add|remove|delete)[sd]?\b"
)


class _Setting(NamedTuple):
    """What the text around a unit makes of it."""

    negated: bool  # under "Never", or "Do not run:"
    hidden: bool  # in a comment
    columns: tuple[str, ...]  # of its table


def negations(text: str) -> int:
    return len(re.findall(_NEGATION, text))


def turns(before: str, after: str) -> bool:
    """Whether putting some words for others reverses or restricts their sentence."""
    old, new = (set(re.findall(_POLES, text.lower())) for text in (before, after))
    only = [text.lower().split().count("only") for text in (before, after)]
    return (
        negations(before) != negations(after) or only[0] != only[1] or bool(old - new and new - old)
    )


def reframes(base: str, mine: str, new: str, merged: str) -> bool:
    """Whether what one side wrote now stands in a setting that it was not written for."""
    lines = Counter(base.split("\n"))
    writers = [s for s, other in ((mine, new), (new, mine)) if _may_reframe(base, lines, other)]
    if not writers:
        return False
    old, now = {unit.key for unit in cut(base)}, dict(_settings(cut(merged)))
    return any(
        _differs(setting, now[key])
        for side in writers
        for key, setting in dict(_settings(cut(side))).items()
        if key not in old and key in now
    )


def _may_reframe(base: str, lines: Counter[str], side: str) -> bool:
    """Whether a side touched a line that can change a setting. Most do not, which saves time."""
    touched = {line for line, _ in lines.items() ^ Counter(side.split("\n")).items()}
    leads = (line for line in touched if line[:1] == "#" or line.rstrip(" *_")[-1:] == ":")
    if any(map(negations, leads)) or any(("<!--" in x) != ("-->" in x) for x in touched):
        return True
    return any("|" in line for line in touched) and _headers(base) != _headers(side)


def _headers(text: str) -> list[str]:
    pairs = pairwise(text.split("\n"))
    return [above for above, line in pairs if "|" in line and not line.strip("|:- ")]


def _settings(units: list[Unit]) -> Iterator[tuple[str, _Setting]]:
    owners: list[Unit] = []
    hidden = False
    columns: tuple[str, ...] = ()
    for unit in units:
        while owners and not _owns(owners[-1], unit):
            owners.pop()
        if unit.role != "row":
            columns = ()
        yield unit.key, _Setting(bool(owners), hidden, columns)
        if unit.role == "row":
            columns = columns or tuple(unit.key.strip(" |").split("|"))
        if unit.role == "heading" or unit.key.rstrip("*_").endswith(":"):
            owners += [unit] if negations(unit.key.rpartition(". ")[2]) else []
        if unit.role != "code" and ("<!--" in unit.text or "-->" in unit.text):
            hidden = unit.text.rfind("<!--") > unit.text.rfind("-->")


def _owns(owner: Unit, unit: Unit) -> bool:
    """A heading owns its section; a paragraph, only the list or code that it introduces."""
    return owner.depth < unit.depth and not (owner.role == unit.role == "paragraph")


def _differs(was: _Setting, now: _Setting) -> bool:
    moved = any(a != b and a in now.columns for a, b in zip(was.columns, now.columns, strict=False))
    return moved or (was.negated, was.hidden) != (now.negated, now.hidden)
