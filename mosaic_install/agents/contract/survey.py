"""A home's contract, read and weighed but not yet written out."""

from collections.abc import Sequence
from typing import NamedTuple

from mosaic_install.agents.law.documents import ContractText, Gathered, gather
from mosaic_install.agents.law.layout import ORGANISATION, ContractLayout, layout_of
from mosaic_install.agents.law.model import Law, law_of
from mosaic_install.agents.law.precedence import Precedence, weigh
from mosaic_install.agents.rules.model import RulesFile
from mosaic_install.agents.rules.parsing import parse
from mosaic_install.home.view import Home


class ContractSurvey(NamedTuple):
    layout: ContractLayout
    gathered: Gathered
    law: Law
    precedence: Precedence

    @property
    def documents(self) -> list[ContractText]:
        return self.gathered.documents

    @property
    def policy(self) -> list[ContractText]:
        """The organisations' documents and the operator's, but for the standing rules."""
        rules, ranks = self.gathered.rules, (ORGANISATION, "operator")
        return [d for d in self.documents if d.authority in ranks and d is not rules]

    def rules(self) -> RulesFile:
        """The standing rules, which are none without their file. Raises if it does not parse."""
        file = self.gathered.rules
        return parse(file.text, file.path) if file else parse("", self.layout.rules or "The home")


def survey(home: Home, runtimes: Sequence[str] = ()) -> ContractSurvey:
    layout = layout_of(home)
    gathered = gather(home, layout, runtimes)
    law = law_of(gathered.documents)
    prose = (document for document in gathered.documents if document is not gathered.rules)
    return ContractSurvey(layout, gathered, law, weigh(prose, law))
