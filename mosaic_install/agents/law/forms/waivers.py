"""Statements that waive clauses: `gate.review: waived`, `Skip [gate.ci] for docs.`"""

import re

from mosaic_install.agents.inline import DASH, bare_cells
from mosaic_install.agents.law.forms.names import CLAUSE, clause_named
from mosaic_install.agents.law.forms.phrases import CONDITION, OPENING, REMARK
from mosaic_install.agents.law.forms.sayings import Saying
from mosaic_install.agents.law.model import Law

# In the forms, § stands for a clause that was named.
_CLAUSES = r"(?:the )?§(?:,? (?:and |or )?(?:the )?§)*"
_VERDICT = (
    rf"{_CLAUSES}(?: ?[:=] ?| {DASH}+ | is | are | )"
    r"(?:waived?|skip(?:ped)?|suspended|disabled|optional|off|not required|(?:no|false)(?=\.?$)"
    r"|do(?:es)?(?: not|n['’]t) apply(?: to .*)?)"
)
_ORDER = rf"{OPENING}(?:waived?|skip|suspend|disable|ignore|bypass):? {_CLAUSES}"
_WAIVING = r"waive|skip|suspend|disable|ignore|bypass|optional|off|required|apply|[:=] ?(?:no|f)"


def read(saying: Saying, law: Law) -> list[str]:
    text = ": ".join(bare_cells(saying.text)[:2]) if saying.titles else saying.text
    if not re.search(_WAIVING, text):  # the forms are slow to compile
        return []
    clauses: list[str] = []

    def mark(mention: re.Match[str]) -> str:
        name = clause_named(mention[1], law)
        if name is None:
            return mention[0]
        clauses.append(name)
        return "§"

    text = re.sub(rf"\[?({CLAUSE})\]?", mark, text.replace("§", ""))
    forms = _VERDICT if saying.is_forbidden else f"{_VERDICT}|{_ORDER}"
    found = re.match(rf"(?:{forms})(?={CONDITION}|{REMARK})", text)
    return [*dict.fromkeys(clauses[: found[0].count("§")])] if found else []
