"""Finding the statements in a lower layer's Markdown that set a setting or waive a clause.

A false match would void what the user meant, so a statement counts only when all of it fits a form
in `assignments` or `waivers`. The rest is prose.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.inline import bare
from mosaic_install.agents.law.forms import assignments, waivers
from mosaic_install.agents.law.forms.sayings import Saying, sayings
from mosaic_install.agents.law.model import Law

_CASE = r"(?:for|in|on|during|when|if) (?!no |example|instance)[^,|]{1,80}, "
_NEXT_PAIR = r"[;,] (?=\w+(?:-\w+)+ ?[:=])"


class PolicyEntry(NamedTuple):
    line: int
    text: str
    name: str
    """The setting or the clause."""
    value: str | None
    """None waives a clause."""
    conditional: bool = False
    """Whether it holds only in some cases, as in `test-coverage: 95 for billing`."""


def find_entries(text: str, law: Law) -> list[PolicyEntry]:
    if not _mentions(text, law):
        return []
    found = (saying for saying in sayings(text) if _mentions(saying.text, law))
    return [entry for saying in found for entry in _entries(saying, law)]


def _mentions(text: str, law: Law) -> bool:
    """A quick test that spares most text the closer look."""
    folded = text.lower()
    return (
        waivers.GATE in folded
        or any(f"{family}." in folded for family in law.families)
        or any(all(word in folded for word in name.split("-")) for name in law.settings)
    )


def _entries(saying: Saying, law: Law) -> Iterator[PolicyEntry]:
    whole = bare(saying.text)
    is_list = re.match(r"[\w-]+ ?[:=]", whole) and not saying.titles
    for text in re.split(_NEXT_PAIR, whole) if is_list else [whole]:
        words = text.lower()
        case = re.match(_CASE, words)
        rest = saying._replace(text=words[case.end() :] if case else words)
        if found := assignments.read(rest, law):
            name, value, conditional = found
            shown = f"{name}: {value}" if saying.titles else text
            yield PolicyEntry(saying.line, shown, name, value, conditional or bool(case))
        else:
            yield from (PolicyEntry(saying.line, text, c, None) for c in waivers.read(rest, law))
