"""Finding the settings and the clauses that a text names, whatever it says of them."""

import re

from mosaic_install.agents.law.model import Law

CLAUSE = r"(?<![\w./-])[\w-]++(?:\.[\w-]++)++|\b\w++ gate\b(?!\.\w)"
"""An id, or `review gate` for [gate.review]."""


def clause_named(mention: str, law: Law) -> str | None:
    word, _, gate = mention.partition(" ")
    name = f"gate.{word}" if gate else word
    return name if name in law.clauses else None


def names_in(text: str, law: Law) -> list[str]:
    letters = re.sub(r"[\W_]+", "", text)
    names = [name for name in law.settings if name.replace("-", "") in letters]
    if any(family in text for family in law.families):  # most text is spared the search
        clauses = (clause_named(mention, law) for mention in re.findall(CLAUSE, text))
        names += dict.fromkeys(filter(None, clauses))
    return names
