"""Statements that give a setting a value: `test-coverage: 90`, `Set ... to 90`, or a table row."""

import re
from typing import NamedTuple

from mosaic_install.agents.inline import DASH, bare_cells, slug
from mosaic_install.agents.law.forms.phrases import CONDITION, OPENING, REMARK
from mosaic_install.agents.law.forms.sayings import Saying
from mosaic_install.agents.law.model import Law, stems
from mosaic_install.agents.law.settings import Setting

_BOUNDS = {"min", "minimum", "max", "maximum", "floor", "ceiling", "limit", "required"}
_PAIR = rf"{OPENING}(.{{1,80}}?)(?: ?(?:[:=→≥≤—–]|->|[<>]=) ?| {DASH}+ )(.+)"
_ORDER = (
    rf"{OPENING}(?:(?:set|raise|lower|reduce|increase) (?:the )?(.{{1,80}}?) to"
    r"|(.{1,80}?) (?:must|may) be) (.+)"
)
_VALUE = r"(?:at least |at most |[<>]= ?|[≤≥] ?)?[\"'“]?({})(?: ?%| per ?cent)?\+?[\"'”]?"
_WORD = r"-?\d+(?>[ ,.]\d+)*+(?!\w)|[\w+-]++"
_ABOUT_SETTINGS = ("setting", "standard", "polic", "rule", "override", "default", "preference")
_FOR_ALL_WORK = (
    *("team", "user", "operator", "organi", "company", "house", "engineering", "general"),
    *("workflow", "convention", "git"),
)
"""A title such as `Team`, `User profile` or `Git workflow` is of no one project."""
_STEM = 4
"""So many letters make `Testing` a heading for test-coverage."""


class Assignment(NamedTuple):
    name: str
    value: str
    conditional: bool


def read(saying: Saying, law: Law) -> Assignment | None:
    """A name with a value may only describe something, so it counts in fewer places than an order.

    In plain words, as in `Test coverage: 60%`, it counts only where settings are the subject.
    """
    order = re.fullmatch(_ORDER, saying.text)
    if order and (setting := _named(order[1] or order[2], law)):
        found = None if saying.is_forbidden else _value(setting, order[3], is_exact=bool(order[1]))
        if found and saying.is_of_one_project:
            return found._replace(conditional=True)
        return None if _may_choose_for_one_project(saying, setting, law) else found
    name, typed = _row(saying) if saying.titles else _pair(saying.text)
    setting = _named(name, law)
    if not setting or saying.is_of_one_project or _may_choose_for_one_project(saying, setting, law):
        return None
    is_exact = setting.name in name.replace("_", "-") or not _BOUNDS.isdisjoint(name.split())
    labels = filter(None, (*saying.under, *saying.titles[:1], saying.opening))
    if is_exact or all(_is_about(setting, label) for label in labels):
        return _value(setting, typed, is_exact)
    return None


def _pair(text: str) -> tuple[str, str]:
    pair = re.fullmatch(_PAIR, text)
    return (pair[1], pair[2]) if pair else ("", "")


def _row(saying: Saying) -> tuple[str, str]:
    """`| name | value |`, or a copy of the law's own row with another default."""
    name, *cells = bare_cells(saying.text)
    own, default = [], []
    for title, cell in zip(saying.titles[1:], cells, strict=False):
        if title == "default":
            default.append(cell)
        elif cell and title not in ("allowed", "clause", "notes", "kind", "floor", "ceiling"):
            own.append(cell)
    return name, next(iter(own or default), "")


def _named(typed: str, law: Law) -> Setting | None:
    """The setting meant by its name, with a word such as `minimum` or not."""
    name = slug(typed)
    plain = "-".join(word for word in name.split("-") if word not in _BOUNDS)
    return law.settings.get(name) or law.settings.get(plain)


def _is_about(setting: Setting, label: str) -> bool:
    """Whether a heading or a lead-in speaks of this setting, of settings, or of all work."""
    starts = (*_ABOUT_SETTINGS, *_FOR_ALL_WORK, *(word[:_STEM] for word in setting.name.split("-")))
    return any(word.startswith(starts) for word in slug(label).split("-"))


def _may_choose_for_one_project(saying: Saying, setting: Setting, law: Law) -> bool:
    """Whether a choice stands under what may be a project's name, such as `Atlas`.

    A label is taken for a name if half of its words or more are not in the law. Floors and
    ceilings need no such care, since they can only tighten.
    """
    labels = (stems(label) for label in saying.under if not _is_about(setting, label))
    return setting.kind == "choice" and any(
        words and 2 * len(words - law.vocabulary) >= len(words) for words in labels
    )


def _value(setting: Setting, typed: str, is_exact: bool) -> Assignment | None:
    """The value that `typed` opens with, if a condition, a remark or nothing follows it.

    A word that the setting cannot take counts too, and is void, where the name was exact.
    """
    choices = sorted(map(str.lower, setting.allowed), key=len, reverse=True)
    form = "".join(rf"{re.escape(choice)}(?![\w-])|" for choice in choices) + _WORD
    found = re.match(_VALUE.format(form), typed)
    if not found or not (is_exact or setting.read(found[1])):
        return None
    units = "|".join(f" {word.removesuffix('s')}s?" for word in setting.name.split("-"))
    end = re.match(
        rf"(?:{units}| or more| or less)?(?:({CONDITION})|{REMARK})", typed[found.end() :]
    )
    return Assignment(setting.name, found[1], bool(end[1])) if end else None
