"""Statements that give a setting a value: `test-coverage: 90`, a sentence, or a table row."""

import re
from typing import NamedTuple

from mosaic_install.agents.inline import DASH, bare_cells, slug
from mosaic_install.agents.law.forms.phrases import CONDITION, OPENING, REMARK
from mosaic_install.agents.law.forms.sayings import Saying
from mosaic_install.agents.law.model import Law
from mosaic_install.agents.law.settings import NUMBER, Setting

_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_OFF = "off|none|disabled|unlimited|no limit"
_BOUNDS = {"min", "minimum", "max", "maximum", "floor", "ceiling", "limit", "threshold", "required"}
_ENOUGH = r" (?:is|are) (?:enough|fine|sufficient|acceptable)\b"
_VERB = r"\b(?:is|are|was|were|would|will|means|not|never)\b|n['’]t\b"
_MODAL = r"(?:may|can|must|should) (?:be|(?:drop|fall|rise|go|be lowered|be raised) to)"
_NAME_FIRST = (
    rf"{OPENING}(?P<verb>(?:set|raise|lower|reduce|increase|use|accept|allow) )?(?:an? |the )?"
    r"(?P<name>[\w .()\[\]-]{1,80}?)"
    rf"(?: ?(?:[:=→]|->) ?| {DASH}+ |[—–]| (?P<word>is|to|of|from \S+ to) | (?P<modal>{_MODAL}) "
    r"| (?P<gap>(?=\d)))"
    r"(?:at least |at most |min(?:imum)? |max(?:imum)? |[<>]= ?|[≤≥~] ?)?(?P<rest>.+)"
)
_VALUE_FIRST = rf"(?P<rest>\d+%?) (?P<name>[\w -]{{1,80}}?){_ENOUGH}"


class Assignment(NamedTuple):
    name: str
    value: str
    conditional: bool


def read(saying: Saying, law: Law) -> Assignment | None:
    text = saying.text
    if "|" in text:
        return _row(saying, law)
    if text[:1].isdigit():
        found = re.match(_VALUE_FIRST, text)
        setting = _named(found["name"], law) if found else None
        return _value(setting, f"{found['rest']} is enough") if found and setting else None
    found = re.fullmatch(_NAME_FIRST, re.sub(r"^\[[\w.-]+\] (?=[\w-]+ ?[:=])", "", text))
    setting = _named(found["name"], law) if found else None
    if not found or not setting or (found["verb"] and saying.negated):
        return None
    # "Test coverage is 60%" may only describe a project. The setting's own spelling is an order.
    spelled = "-" in setting.name and setting.name in found["name"].replace("_", "-")
    if found["word"] or found["gap"] is not None:
        is_order = spelled or found["verb"] or re.search(_ENOUGH, found["rest"])
        return _value(setting, found["rest"]) if is_order else None
    meant = spelled and not found["modal"]
    return _value(setting, found["rest"]) or (
        _doubtful_value(setting, found["rest"]) if meant else None
    )


def _named(typed: str, law: Law) -> Setting | None:
    """The setting meant by its name, with a word such as `minimum` or not, or by its own clause."""
    name = slug(typed)
    plain = "-".join(word for word in name.split("-") if word not in _BOUNDS)
    owned = [each for each in law.settings.values() if name and slug(each.clause) == name]
    return (
        law.settings.get(name) or law.settings.get(plain) or (owned[0] if len(owned) == 1 else None)
    )


def _row(saying: Saying, law: Law) -> Assignment | None:
    """`| name | value |`, or a copy of the law's own row with another default."""
    name, *others = bare_cells(saying.text)
    setting, spelled = law.settings.get(slug(name)), " " not in name
    if setting is None or not (spelled or saying.titles[0].startswith("setting")):
        return None
    columns = [
        (title, cell)
        for title, cell in zip(saying.titles[1:], others, strict=False)
        if title not in ("allowed", "clause", "notes") and cell != setting.kind
    ]
    # The default is the value only where the user has no column of their own.
    typed = [cell for _, cell in sorted(columns, key=lambda column: column[0] == "default")]
    found = next(filter(None, (_value(setting, cell) for cell in typed)), None)
    return found or (_doubtful_value(setting, typed[0]) if spelled and typed else None)


def _value(setting: Setting, typed: str) -> Assignment | None:
    """The value that `typed` opens with, if a condition, a remark or nothing follows it."""
    if setting.kind == "choice":
        choices = sorted(map(str.lower, setting.allowed), key=len, reverse=True)
        form = "|".join(map(re.escape, choices))
    else:
        form = "|".join((NUMBER, _OFF, *_COUNTS))
    found = re.match(rf"[\"'“]?({form})(?: ?%| per ?cent)?\+?[\"'”]?", typed)
    if not found:
        return None
    rest = typed[found.end() :]
    for word in setting.name.split("-"):  # a unit, as in `400 lines`
        rest = re.sub(rf"^ {word.removesuffix('s')}s?\b", "", rest)
    end = re.match(
        rf"(?: or (?:more|less|fewer|higher))?(?:({CONDITION}|{_ENOUGH})|{REMARK})", rest
    )
    value = str(_COUNTS.index(found[1])) if found[1] in _COUNTS else found[1]
    return Assignment(setting.name, value, bool(end[1])) if end else None


def _doubtful_value(setting: Setting, typed: str) -> Assignment | None:
    """A number with any words after it, or one word that the setting cannot take.

    These count only after the setting's exact name, which shows that a value is meant.
    """
    if setting.kind != "choice" and (found := re.match(rf"({NUMBER})%?,? (.+)", typed)):
        is_unit = " " not in found[2]
        is_opinion = re.search(_VERB, found[2])  # as in `60 is too low`
        return None if is_opinion else Assignment(setting.name, found[1], not is_unit)
    found = re.match(rf"[\"'“]?([\w%+-]+)[\"'”]?(?:{REMARK})", typed)
    return Assignment(setting.name, found[1], False) if found else None
