"""Statements that waive clauses: `gate.review: waived`, `Skip [gate.ci] for docs.`"""

import re

from mosaic_install.agents.inline import DASH, bare_cells
from mosaic_install.agents.law.forms.phrases import CONDITION, OPENING, REMARK
from mosaic_install.agents.law.forms.sayings import Saying
from mosaic_install.agents.law.model import Law

GATE = " gate"
"""`The review gate` is [gate.review], where the law has such a clause."""

_MENTION = (
    rf"\b\w++{GATE}\b(?!\.\w)(?: \(\[?gate\.[\w.-]+\]?\))?"
    r"|\[?(?<![\w.-])[\w-]++(?:\.([\w-]++))++\]?(?: \1(?= is ))?"  # or `[gate.review] Review is`
)
# In the forms, § stands for a clause that was named.
_CLAUSES = (
    r"(?:the )?(?:gates? |clauses? )?§(?:,? (?:and |or )?(?:the )?§)*"
    r"(?: gates?| clause| requirement)?"
)
_WAIVED = r"waived?|skip(?:ped)?|suspended|disabled|optional|off|ignored?|not required|not needed"
_VERDICTS = (
    rf"{_CLAUSES}(?: ?[:=] ?| {DASH}+ | (?:is|are) (?:hereby )?| (?:may|can) be | )(?:{_WAIVED})",
    rf"{_CLAUSES} ?[:=] ?(?:no|false)(?=\.?$)",
    rf"{_CLAUSES}:? (?:do(?:es)? not|do(?:es)?n['’]t|no longer) appl(?:y|ies)(?: to .*)?",
    rf"waive[drs]s?(?: gates?| clauses?)?: {_CLAUSES}",
    rf"(?!no|only|if |when )(?:[\w-]+ ){{1,3}}(?:is|are) exempt from {_CLAUSES}",
)
_ORDERS = (
    rf"{OPENING}(?:waived?|skip|suspend|disable|ignore|bypass):? {_CLAUSES}",
    rf"(?:do not apply|don['’]t apply|no need for) {_CLAUSES}",
)
_END = rf"(?: entirely| completely| here| by (?!no)\w+)?(?:{CONDITION}|{REMARK})"
_HINT = rf"{_WAIVED}|waive|suspend|disable|bypass|appl|exempt|no need|[:=] ?(?:no|false)"


def read(saying: Saying, law: Law) -> list[str]:
    text = ": ".join(bare_cells(saying.text)[:2]) if "|" in saying.text else saying.text
    if not re.search(_HINT, text):  # the forms are slow to compile
        return []
    clauses: list[str] = []

    def mark(mention: re.Match[str]) -> str:
        word, gate, _ = mention[0].partition(GATE)
        name = f"gate.{word}" if gate else word.split()[0].strip("[]")
        if name not in law.clauses:
            return mention[0]
        clauses.append(name)
        return "§"

    text = re.sub(_MENTION, mark, text.replace("§", ""))
    forms = _VERDICTS if saying.negated else _VERDICTS + _ORDERS
    found = clauses and re.match(rf"(?:{'|'.join(forms)})(?={_END})", text)
    return [*dict.fromkeys(clauses[: found[0].count("§")])] if found else []
