"""From the sections of the rules file to its rules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.inline import DASH, slug
from mosaic_install.agents.rules.fields import (
    BAD_HEADING,
    CODE_LINE,
    FIELDS,
    RETIRED,
    NumberedLine,
    apart,
    label,
    pointers,
    read_fields,
    says_more,
)
from mosaic_install.agents.rules.model import NUMBERED, RulesFile, StandingRule, unparsed
from mosaic_install.text.markdown import opens_item, unbulleted
from mosaic_install.text.visible import headings, visible_lines

_UNDERLINED = ("rules", "retired-rules", "always-ask-the-owner")
"""Any other text over a `---` is taken for the end of a rule, with a separator after it."""
_ASK = ("always-ask", "ask-the-owner")
_LIVE = ("", "active", "live", "accepted")
_NOT_RETIRED = ("no", "false", "not", "never", "n")
_RETIRED_MARK = r"[(\[]retired(?:(?:\W+\d|[:,;]| (?:on|in|since|by) )[^()\[\]]*)?[)\]]"
_RETIRED_TITLE = (
    rf"(?i)^(?:{_RETIRED_MARK}|retired(?=:)):? (?:{DASH}+ )?| ?(?:{_RETIRED_MARK}|{DASH} retired)$"
)
_QUALIFIES = r"(?i)\b(?:except|never\b|unless\b|none of\b|rules? #?\d)|\[\^"
"""Found in a section of the file that may change what a rule means."""


class _Headed(NamedTuple):
    level: int
    title: str
    line: int
    body: list[NumberedLine]

    @property
    def is_struck(self) -> bool:
        """Whether the number or the whole title is struck through, and not only some words."""
        rest = slug(re.sub(r"~~.*?~~|\([^()]*\)", " ", self.title))
        return "~~" in self.title and not re.match(r"rule-\d+-(?!retired|superseded)", rest)

    @property
    def numbered(self) -> re.Match[str] | None:
        """The number and title, if this is a rule."""
        words = self.title.replace("~~", "") if self.is_struck else self.title
        if emphasis := re.match(r"[*_]{1,3}", words):  # marks further on are the title's own
            words = words.replace(emphasis[0], "", 2)
        return re.fullmatch(NUMBERED, words, re.IGNORECASE)


def parse(text: str, path: str) -> RulesFile:
    """Raises for a file that does not parse, with the line."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    found = RulesFile(path, rules=[], always_ask=[], unread=[], common=[], outside=set())
    lines = dict(enumerate(text.split("\n"), 1))
    sections = list(_sections(text))
    under, under_level = "", 0  # the enclosing heading: "rules", "retired", "ask" or any other
    for section, following in zip(sections, [*sections[1:], None], strict=True):
        name = slug(section.title)
        if section.numbered:
            if under not in ("rules", "retired"):
                raise unparsed(path, section.line, "a rule belongs under `## Rules`")
            found.rules.append(_rule(section, under == "retired", path, lines))
        elif name.startswith(_ASK) or (under == "ask" and section.level > under_level):
            if under != "ask":
                under, under_level = "ask", section.level
            elif section.level > under_level:
                found.always_ask.append(section.title)
            found.unread.extend(number for number, line in section.body if line == CODE_LINE)
            found.always_ask.extend(_items(section.body))
        elif under == "rules" and section.level > under_level and not name.startswith("retired"):
            raise unparsed(path, section.line, BAD_HEADING)
        else:
            under, under_level = _topic(section, following), section.level
            _add_other_text(found, section, under, lines)
        if under == "rules":
            last = following.line - 1 if following else text.count("\n") + 1
            found = found._replace(end=last)
    found.outside.update(n for each in sections if not each.numbered for n, _ in each.body)
    if (found.unread or found.common) and found.end is None and not found.always_ask:
        first = next(number for section in sections for number, line in section.body if line)
        raise unparsed(path, first, "there is text, and no `## Rules` heading")
    if not found.rules:
        _refuse_listed_rules(sections, path)
    return found


def _topic(section: _Headed, following: _Headed | None) -> str:
    """What a heading stands over: "rules", "retired", or else its own name."""
    if section.level < 2 and not (following and following.numbered):
        return ""  # the file's own title
    name = slug(section.title)
    return "rules" if name in ("standing-rules", "owner-rules") else name.removesuffix("-rules")


def _add_other_text(found: RulesFile, section: _Headed, topic: str, lines: dict[int, str]) -> None:
    """Text that is no rule goes to agents if it may qualify one, and is unread otherwise."""
    numbers = list(_other_text(section, found.path))
    said = [lines[number] for number in numbers]
    if topic == "rules":
        found.common.extend(said)
    elif topic != "retired" and said and re.search(_QUALIFIES, " ".join([section.title, *said])):
        found.common.extend(filter(None, [section.title, *said]))
    else:
        found.unread.extend(numbers)


def _refuse_listed_rules(sections: list[_Headed], path: str) -> None:
    """Rules that are typed as a plain list would reach no agent."""
    for section in sections:
        if slug(section.title) == "rules":
            for number, line in section.body:
                if opens_item(line):
                    raise unparsed(path, number, "a rule opens with `### Rule N — title`")


def _sections(text: str) -> Iterator[_Headed]:
    """A heading within a rule, which may be a field's label, stays in the rule's section."""
    section = _Headed(0, "", 0, [])
    titles = {
        number: heading
        for number, heading in headings(text).items()
        if not heading.underline or slug(heading.title) in _UNDERLINED
    }
    underlines = {heading.underline for heading in titles.values()}
    for number, line, fence in visible_lines(text):
        if fence:
            section.body.append((number, CODE_LINE if line else ""))
            continue
        level, title = 0, ""
        if number in titles:
            level, title, underline = titles[number]
            level = 2 if underline else level  # `===` too opens a section here, and is no title
        if not level and slug(line) == "always-ask-the-owner" and unbulleted(line) == line:
            level, title = 2, line
        if level > 3 and slug(title) in FIELDS:
            section.body.append((number, f"{title.rstrip(':')}:"))
        elif section.numbered and level > section.level and not _is_rule(title):
            section.body.extend([(number, ""), (number, line)])
        elif level:
            yield section
            section = _Headed(level, title, number, [])
        elif number in underlines or not line.strip("-*_ "):
            section.body.append((number, ""))
        else:
            section.body.extend((number, each) for each in apart(line))
    yield section


def _is_rule(title: str) -> bool:
    return _Headed(0, title, 0, []).numbered is not None


def _other_text(section: _Headed, path: str) -> Iterator[int]:
    for number, line in section.body:
        if label(line)[0] == "decision":
            raise unparsed(path, number, "this Decision has no `### Rule N — title` above it")
        if line:
            yield number


def _rule(section: _Headed, retired: bool, path: str, lines: dict[int, str]) -> StandingRule:
    match = section.numbered
    assert match
    number, (fields, other) = int(match[1]), read_fields(section.body, path)
    title = re.sub(_RETIRED_TITLE, "", match[2])
    status, _, remark = slug(fields.get("status", "")).partition("-")
    retired = retired or title != match[2] or section.is_struck or status in RETIRED
    retired = retired or slug(fields.get("retired", "no")).partition("-")[0] not in _NOT_RETIRED
    if status not in _LIVE + RETIRED:
        raise unparsed(path, section.line, f"Rule {number}'s Status is not active or retired")
    decision, applies_to = fields.get("decision", ""), fields.get("applies-to", "")
    if not title:
        raise unparsed(path, section.line, f"Rule {number} has no title")
    if not decision and not retired:
        raise unparsed(path, section.line, f"Rule {number} has no Decision")
    governs = pointers(fields.get("governs", ""))
    more = [lines[line].rstrip() for line in other]
    if says_more(fields.get("governs", "")):
        more.append(f"Governs, in full: {fields['governs']}")
    if remark and not retired:
        more.append(f"Status: {fields['status']}")
    return StandingRule(
        number, title, decision, governs, applies_to, retired, section.line, tuple(more)
    )


def _items(body: list[NumberedLine]) -> Iterator[str]:
    """Each item or paragraph. All are delivered, since they can only make an agent ask more."""
    words: list[str] = []
    for _, line in [*body, (0, "")]:
        if words and (not line or opens_item(line)):
            yield " ".join(words)
            words = []
        if line and line != CODE_LINE:
            words.append(unbulleted(line))
