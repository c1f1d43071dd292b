"""A text as rules: its items, paragraphs, rows and pieces of code."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mosaic_install.agents.changes.in_force import Given
from mosaic_install.agents.contract.tidying import is_mosaics_heading
from mosaic_install.agents.inline import bare
from mosaic_install.agents.law.clauses import ID
from mosaic_install.home.items import REWORDED, UNTITLED
from mosaic_install.plan.lifting.addresses import Placed, place
from mosaic_install.plan.lifting.wording import wording, words
from mosaic_install.text.markdown import split


class Force(NamedTuple):
    authority: str
    on_demand: bool
    state: str
    """`binds`, `yields` or `void`."""


class Rule(NamedTuple):
    path: str
    line: int | None
    text: str
    under: str
    """Its heading and its lead-in."""
    force: Force
    key: str
    """Its words, in a form that is the same however they are laid out."""

    @property
    def id(self) -> str | None:
        """A clause's id, or a standing rule's number."""
        found = re.match(rf"\[{ID}\]|Rule \d+ — ", self.key)
        return found[0] if found else None


def rules_of(given: Given, respell: Callable[[str], str]) -> Iterator[Rule]:
    """A heading or a lead-in counts only where nothing stands under it."""
    document = given.document
    placed = place(split(document.text))
    enclosing = {block.start for each in placed for block in each.context}
    for each in placed:
        block = each.block
        if (
            block.start in enclosing
            or is_mosaics_heading(block)
            or not re.search(r"[^\W_]", block.text)
        ):
            continue
        lines = [document.line_in_file(n) for n in range(block.start + 1, block.end + 1)]
        state = "binds"
        if not given.void.isdisjoint(lines):
            state = "void"
        elif any(REWORDED in heading.text for heading in each.headings):
            state = "yields"
        force = Force(document.shown_authority, given.on_demand, state)
        text = " ".join((block.text if block.kind == "row" else words(block)).split())
        key = respell(bare(wording(block)))
        yield Rule(document.path, lines[0] or None, text, _under(each), force, key)


def _under(placed: Placed) -> str:
    heading = [wording(each).partition(REWORDED)[0][2:] for each in placed.headings[-1:]]
    labels = (bare(label) for label in (*heading, *map(wording, placed.lead_ins)))
    return " > ".join(label for label in labels if label != UNTITLED)
