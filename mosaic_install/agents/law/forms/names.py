"""Finding the settings and the clauses that a text names, whatever it says of them."""

import re
from collections.abc import Iterator

from mosaic_install.agents.inline import bare, letters
from mosaic_install.agents.law.model import Law

_ID = r"(?<![./-])[\w-]++(?>\.[\w-]++)++"
_GATE = r"\w++[ -]gate\b(?![.-]\w)|^gate \w++"
_JOINED = r"(?<![./-])[^\W_]++[-_][\w-]++(?! gate\b|/)"
CLAUSE = rf"(?<!\w)(?:{_ID}|{_GATE}|{_JOINED})"
"""What may name a clause: `gate.review`, `review gate`, or `gate-review` as a setting is typed."""


def clause_named(mention: str, law: Law) -> str | None:
    """The clause that a match of `CLAUSE` names, if the law has it."""
    first, *rest = re.split(r"[ _-]", mention, maxsplit=1)
    spellings = (mention, ".".join([first, *rest]), ".".join([*rest, first]))
    return next((name for name in spellings if name in law.clauses), None)


def names_in(text: str, law: Law) -> Iterator[str]:
    """The settings, then the clauses. Unlike the readers, it takes text as it was typed."""
    spelt = letters(text)
    if any(map(spelt.__contains__, law.cues)):
        yield from (name for name in law.settings if letters(name) in spelt)
        mentions = re.findall(CLAUSE, bare(text).lower())
        yield from dict.fromkeys(filter(None, (clause_named(each, law) for each in mentions)))
