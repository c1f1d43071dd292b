"""Finding the settings and the clauses that a text names, whatever it says of them."""

import re

from mosaic_install.agents.law.model import Law

_ID = r"(?<![\w./-])[\w-]++(?:\.[\w-]++)++"
_GATE = r"\b\w++[ -]gate\b(?![.-]\w)|^gate \w++"
_JOINED = r"(?<![\w./-])[^\W_]++[-_][\w-]++(?! gate\b|/)"
CLAUSE = f"{_ID}|{_GATE}|{_JOINED}"
"""What may name a clause: `gate.review`, `review gate`, or `gate-review` as a setting is typed."""


def clause_named(mention: str, law: Law) -> str | None:
    """The clause that a match of `CLAUSE` names, if the law has it."""
    first, *rest = re.split(r"[ _-]", mention, maxsplit=1)
    spellings = (mention, ".".join([first, *rest]), ".".join([*rest, first]))
    return next((name for name in spellings if name in law.clauses), None)


def names_in(text: str, law: Law) -> list[str]:
    letters = re.sub(r"[\W_]+", "", text)
    names = [name for name in law.settings if name.replace("-", "") in letters]
    if any(family in text for family in law.families):  # the search is slow, and seldom needed
        clauses = (clause_named(mention, law) for mention in re.findall(CLAUSE, text))
        names += dict.fromkeys(filter(None, clauses))
    return names
