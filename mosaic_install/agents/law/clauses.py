"""Clauses: the list items of the law that open with a stable id, as in `- [gate.review] ...`."""

import re
from typing import NamedTuple

from mosaic_install.agents.inline import bare
from mosaic_install.text.markdown import MARKER, split
from mosaic_install.text.visible import prose_lines

ID = r"[a-z][a-z0-9_-]*+(?>\.[a-z0-9][a-z0-9_-]*+)++"


class Clause(NamedTuple):
    id: str
    text: str
    """Its words after the id, on one line."""
    line: int

    @property
    def deprecated(self) -> bool:
        """Whether it has a sentence or a bracket that opens with `Deprecated`, as a label."""
        label = r"(?i)(?:^|\. |\()deprecated(?:[.:;,)]| since\b| in \d|$)"
        return re.search(label, bare(self.text)) is not None


class Reference(NamedTuple):
    id: str
    line: int


def clause_id(typed: str) -> str:
    return typed.strip("[]` ").lower()


def parse_clauses(text: str) -> list[Clause]:
    """The clauses that a text defines, in order. An id that is defined twice appears twice."""
    opening = re.compile(rf"{MARKER}[*`]*\[({ID})\][*`]*(?![(\[])", re.IGNORECASE)
    return [
        Clause(found[1].lower(), " ".join(block.text[found.end() :].split()), block.start + 1)
        for block in split(text)
        if block.kind == "item" and (found := opening.match(block.text))
    ]


def references(text: str, bracketed: bool = True) -> list[Reference]:
    """Each `[clause.id]` outside code fences and comments, definitions included.

    Without `bracketed`, every word that has the form of an id: the caller knows which are clauses.
    """
    form = rf"(?<!\])\[({ID})\](?![(\[])" if bracketed else rf"(?<![\w./-])({ID})(?!/)"
    pattern = re.compile(form, re.IGNORECASE)
    return [
        Reference(name.lower(), number)
        for number, line in prose_lines(text)
        for name in pattern.findall(line)
    ]
