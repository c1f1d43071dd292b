"""The law as a machine can check it: its clauses and its settings."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mosaic_install.agents.inline import letters
from mosaic_install.agents.law.clauses import Clause, parse_clauses
from mosaic_install.agents.law.documents import ContractText
from mosaic_install.agents.law.layout import LAW, ORGANISATION
from mosaic_install.agents.law.settings import Setting, parse_settings


class Law(NamedTuple):
    clauses: dict[str, Clause]
    settings: dict[str, Setting]
    families: frozenset[str] = frozenset()
    """The first word of each clause id."""
    vocabulary: frozenset[str] = frozenset()
    """The `stems` of the law's words, and of each organisation's name."""
    cues: frozenset[str] = frozenset()
    """The `letters` of each setting and family. A text with none of them names nothing."""

    def meaning(self, clause: str) -> object:
        """All that a clause says, with the settings that belong to it."""
        settings = [setting for setting in self.settings.values() if setting.clause == clause]
        return self.clauses[clause].text, {(s.name, s.kind, s.default, s.allowed) for s in settings}


def stems(text: str) -> set[str]:
    """The start of each word, so that `merge`, `merges` and `merged` are one."""
    return {word.removesuffix("s")[:5] for word in re.findall(r"[^\W\d_]{3,}", text.lower())}


def law_of(documents: Iterable[ContractText]) -> Law:
    """Where a name is given twice, the first counts. An organisation adds clauses only."""
    law, words = Law({}, {}), []
    for document in documents:
        if document.authority in (*LAW, ORGANISATION):
            for clause in parse_clauses(document.text):
                law.clauses.setdefault(clause.id, clause)
        words.append(document.text if document.authority in LAW else document.organisation or "")
        if document.authority in LAW:
            for setting in parse_settings(document.text, document.path):
                law.settings.setdefault(setting.name, setting)
    families = frozenset(name.partition(".")[0] for name in law.clauses)
    return law._replace(
        families=families,
        cues=frozenset(map(letters, (*law.settings, *families))),
        vocabulary=frozenset(stems(" ".join(words))),
    )
