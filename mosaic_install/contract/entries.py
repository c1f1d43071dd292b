"""Finding the statements in a lower layer's Markdown that set a setting or waive a clause.

A false match would void what the user meant, so a statement counts only when all of it fits one
of a few forms. The rest is prose.
"""

import re
from typing import NamedTuple

from mosaic_install.contract.clauses import ID
from mosaic_install.contract.law import Law
from mosaic_install.contract.markdown import DASH, bare, cells, slug
from mosaic_install.contract.settings import NUMBER, Setting
from mosaic_install.contract.statements import Statement, statements

_OFF = r"off|none|disabled|unlimited|no limit"
_CONDITION = (
    r",? (?:for|in|on|when|if|unless|during|except|until|is (?:enough|fine))\b(?! no\b| not\b)"
)
_CASE = r"(?:for|in|on|during|when) (?!no |example|instance)[^,|]{1,80}, "
_REMARK = rf"$|[.;,!]$|[.;] |,? (?:[(#]|{DASH}+ |because |since |as )|[—–]"
_MODAL = r"(?:may|can|must|should) (?:be|(?:drop|fall|rise|go|be lowered|be raised) to)"
_ASSIGNMENT = (
    r"(?P<verb>(?:set|raise|lower|reduce|increase|use|accept|allow) )?(?:an? |the )?"
    rf"(?P<name>[\w -]{{1,80}}?)"
    rf"(?: ?[:=] ?| {DASH}+ |[—–]| (?:(?P<word>is|to|of)|(?P<modal>{_MODAL})) )"
    r"(?:at least |at most |min(?:imum)? |max(?:imum)? |[<>]= ?|[≤≥] ?)?(?P<rest>.+)"
)
_CLAUSE = rf"(?:the )?\[?(?P<clause>{ID})\]?(?: gate| clause)?"
_WAIVED = r"waived?|skip(?:ped)?|suspended|disabled|optional|off|ignored?|not required|not needed"
_WAIVERS = (
    rf"{_CLAUSE}(?: ?[:=] ?| {DASH}+ | is (?:hereby )?| (?:may|can) be | )(?:{_WAIVED})",
    rf"{_CLAUSE} ?[:=] ?(?:no|false)(?=\.?$)",
    rf"{_CLAUSE}:? (?:does not|doesn['’]t|no longer) appl(?:y|ies)(?: to .*)?",
    r"(?P<verb>(?:i |we |(?:you|agents?|the agent) (?:may|can) )?"
    rf"(?:waive|waived|skip|suspend|disable|ignore|bypass)):? {_CLAUSE}",
)


class Entry(NamedTuple):
    line: int
    text: str
    name: str
    """The setting or the clause."""
    value: str | None
    """As typed. None waives a clause."""
    conditional: bool = False
    """Whether it holds only in some cases, as in `test-coverage: 95 for billing`."""


def find_entries(text: str, law: Law) -> list[Entry]:
    if not _mentions(text, law):
        return []
    found = (_entry(statement, law) for statement in statements(text))
    return [entry for entry in found if entry]


def _mentions(text: str, law: Law) -> bool:
    """A quick test that spares most files the closer look."""
    folded = text.lower()
    return any(f"{family}." in folded for family in law.families) or any(
        all(word in folded for word in name.split("-")) for name in law.settings
    )


def _entry(statement: Statement, law: Law) -> Entry | None:
    text = bare(statement.text)
    case = re.match(_CASE, text, re.IGNORECASE)
    rest = statement._replace(text=text[case.end() :] if case else text)
    entry = _assignment(rest, law) or _waiver(rest, law)
    return entry._replace(text=text, conditional=True) if entry and case else entry


def _assignment(statement: Statement, law: Law) -> Entry | None:
    line, text = statement.line, statement.text
    if "|" in text:
        return _row(statement, law)
    found = re.fullmatch(_ASSIGNMENT, text, re.IGNORECASE)
    setting = law.settings.get(slug(found["name"])) if found else None
    if not found or not setting or (found["verb"] and statement.negated):
        return None
    # "Test coverage is 60%" may only describe a project. The setting's own spelling is an order.
    deliberate = " " not in found["name"] and "-" in setting.name
    if found["word"] and not (deliberate or found["verb"]):
        return None
    value = _value(setting, found["rest"], deliberate and not (found["word"] or found["modal"]))
    return value and Entry(line, text, setting.name, *value)


def _row(statement: Statement, law: Law) -> Entry | None:
    """`| name | value |`, or a copy of the law's own row with another default."""
    name, *others = cells(statement.text)
    setting, deliberate = law.settings.get(slug(name)), " " not in name
    if setting is None or not (deliberate or statement.titles[0].startswith("setting")):
        return None
    columns = [
        (title, cell)
        for title, cell in zip(statement.titles[1:], others, strict=False)
        if title not in ("allowed", "clause", "notes") and cell.lower() != setting.kind
    ]
    # The default is the value only where the user has no column of their own.
    typed = [cell for _, cell in sorted(columns, key=lambda column: column[0] == "default")]
    tries = [*((cell, False) for cell in typed), *((cell, deliberate) for cell in typed[:1])]
    for cell, any_word in tries:
        if value := _value(setting, cell, any_word):
            return Entry(statement.line, f"{name}: {cell}", setting.name, *value)
    return None


def _value(setting: Setting, typed: str, any_word: bool) -> tuple[str, bool] | None:
    """The value that `typed` opens with, and whether a condition follows it."""
    units = "|".join(f"{word.removesuffix('s')}s?" for word in setting.name.split("-"))
    choices = sorted(setting.allowed, key=len, reverse=True)
    known = "|".join(map(re.escape, choices)) if setting.kind == "choice" else f"{NUMBER}|{_OFF}"
    for form in (known, r"[\w%+-]+") if any_word else (known,):
        pattern = (
            rf"[\"'“]?({form})(?: ?%| per ?cent| (?:{units}))?[\"'”]?(?:({_CONDITION})|{_REMARK})"
        )
        if (found := re.match(pattern, typed, re.IGNORECASE)) and (form is known or not found[2]):
            return found[1], bool(found[2])
    return None


def _waiver(statement: Statement, law: Law) -> Entry | None:
    text = ": ".join(cells(statement.text)[:2]) if "|" in statement.text else statement.text
    if not re.search(rf"{_WAIVED}|suspend|disable|bypass|appl|[:=] ?(?:no|false)", text.lower()):
        return None
    for form in _WAIVERS:
        found = re.match(rf"{form}(?:{_CONDITION}|{_REMARK})", text, re.IGNORECASE)
        if not found or (statement.negated and found.groupdict().get("verb")):
            continue
        if found["clause"].lower() in law.clauses:
            return Entry(statement.line, text, found["clause"].lower(), None)
    return None
