"""A home's contract, read and weighed but not yet written out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from mosaic_install.agents.contract.documents import Document, Gathered, gather
from mosaic_install.agents.contract.law import Law, law_of
from mosaic_install.agents.contract.layout import Layout, layout_of
from mosaic_install.agents.contract.precedence import Precedence, weigh
from mosaic_install.home.view import Home

if TYPE_CHECKING:
    from mosaic_install.agents.rules.model import Rules


class Survey(NamedTuple):
    layout: Layout
    gathered: Gathered
    law: Law
    precedence: Precedence

    @property
    def documents(self) -> list[Document]:
        return self.gathered.documents

    @property
    def policy(self) -> list[Document]:
        """The operator's documents, but for the standing rules."""
        rules = self.gathered.rules
        return [d for d in self.documents if d.authority == "operator" and d is not rules]

    def rules(self) -> "Rules":
        """The standing rules, which are none without their file. Raises if it does not parse."""
        from mosaic_install.agents.rules.parsing import parse

        file = self.gathered.rules
        return parse(file.text, file.path) if file else parse("", self.layout.rules or "The home")


def survey(home: Home, runtimes: Sequence[str] = ()) -> Survey:
    layout = layout_of(home)
    gathered = gather(home, layout, runtimes)
    law = law_of(gathered.documents)
    prose = (document for document in gathered.documents if document is not gathered.rules)
    return Survey(layout, gathered, law, weigh(prose, law))
