"""From the sections of the rules file to its rules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.contract.markdown import DASH, heading, slug, spoken_lines, unbulleted
from mosaic_install.agents.rules.fields import (
    BAD_HEADING,
    FIELDS,
    Line,
    apart,
    label,
    pointers,
    read_fields,
)
from mosaic_install.agents.rules.model import NUMBERED, Rule, Rules, unparsed

_UNDERLINED = r"(?im)^((?:retired )?rules|always ask the owner) *\n(?:--+|==+) *$"
_ASK = ("always-ask", "ask-the-owner")
_LIVE = ("", "active", "live", "accepted")
_RETIRED = ("retired", "superseded", "withdrawn", "deprecated", "obsolete", "repealed", "inactive")
_RETIRED_TITLE = (
    rf"(?i)^(?:[(\[]retired\b[^()\[\]]*[)\]]|retired(?=:)):? (?:{DASH}+ )?"
    rf"| ?(?:[(\[]retired\b[^()\[\]]*[)\]]|{DASH} retired)$"
)


class _Section(NamedTuple):
    level: int
    title: str
    line: int
    body: list[Line]

    @property
    def numbered(self) -> re.Match[str] | None:
        """The number and title, if this is a rule."""
        words = self.title.replace("~~", "")
        if emphasis := re.match(r"[*_]{1,3}", words):  # marks further on are the title's own
            words = words.replace(emphasis[0], "", 2)
        return re.fullmatch(NUMBERED, words, re.IGNORECASE)


def parse(text: str, path: str) -> Rules:
    """Raises for a file that does not parse, with the line."""
    found = Rules(path, [], [], [])
    sections = list(_sections(text))
    under, under_level = "", 0
    for section, following in zip(sections, [*sections[1:], None], strict=True):
        name = slug(section.title)
        if section.numbered:
            if under not in ("rules", "retired"):
                raise unparsed(path, section.line, "a rule belongs under `## Rules`")
            found.rules.append(_rule(section, under == "retired", found))
        elif name.startswith(_ASK) or (under == "ask" and section.level > under_level):
            if under != "ask":
                under, under_level = "ask", section.level
            elif section.level > under_level:
                found.always_ask.append(section.title)
            found.unread.extend(number for number, line in section.body if line == "```")
            found.always_ask.extend(_items(section.body))
        elif under == "rules" and section.level > under_level and not name.startswith("retired"):
            raise unparsed(path, section.line, BAD_HEADING)
        else:
            under, under_level = name.removesuffix("-rules"), section.level
            under = "rules" if name in ("standing-rules", "owner-rules") else under
            if section.level < 2 and not (following and following.numbered):
                under = ""  # the file's own title
            found.unread.extend(_other_text(section, path))
        if under == "rules":
            last = following.line - 1 if following else text.count("\n") + 1
            found = found._replace(end=last)
    if found.unread and found.end is None and not found.always_ask:
        raise unparsed(path, found.unread[0], "there is text, and no `## Rules` heading")
    for section in sections if not found.rules else ():
        if slug(section.title) == "rules":
            for number, line in section.body:
                if unbulleted(line) != line.strip():
                    raise unparsed(path, number, "a rule opens with `### Rule N — title`")
    return found


def _sections(text: str) -> Iterator[_Section]:
    """A field's label may be a heading too, and stays in its rule's section."""
    section = _Section(0, "", 0, [])
    text = re.sub(_UNDERLINED, r"## \1\n", text)
    spoken = spoken_lines(text), spoken_lines(text, fences=True)
    for (number, line), (_, with_code) in zip(*spoken, strict=True):
        level, title = heading(line)
        if not level and slug(line) == "always-ask-the-owner" and unbulleted(line) == line:
            level, title = 2, line
        if level > 3 and slug(title) in FIELDS:
            section.body.append((number, f"{title.rstrip(':')}:"))
        elif level:
            yield section
            section = _Section(level, title, number, [])
        elif line != with_code:
            section.body.append((number, "```"))
        else:
            section.body.extend(
                (number, each) for each in apart(line if line.strip("-*_ ") else "")
            )
    yield section


def _other_text(section: _Section, path: str) -> Iterator[int]:
    for number, line in section.body:
        if label(line)[0] == "decision":
            raise unparsed(path, number, "this Decision has no `### Rule N — title` above it")
        if line:
            yield number


def _rule(section: _Section, retired: bool, found: Rules) -> Rule:
    match = section.numbered
    assert match
    number, fields = int(match[1]), read_fields(section.body, found)
    title = re.sub(_RETIRED_TITLE, "", match[2])
    status = slug(fields.get("status", "")).partition("-")[0]
    retired = retired or title != match[2] or "~~" in section.title or status in _RETIRED
    retired = retired or slug(fields.get("retired", "no")) not in ("no", "false")
    if status not in _LIVE + _RETIRED:
        raise unparsed(found.path, section.line, f"Rule {number}'s Status is not active or retired")
    for name, value in (("title", title), ("Decision", fields.get("decision") or retired)):
        if not value:
            raise unparsed(found.path, section.line, f"Rule {number} has no {name}")
    decision, applies_to = fields.get("decision", ""), fields.get("applies-to", "")
    governs = pointers(fields.get("governs", ""))
    return Rule(number, title, decision, governs, applies_to, retired, section.line)


def _items(body: list[Line]) -> Iterator[str]:
    """Each item or paragraph: whatever stands here can only make an agent ask."""
    words: list[str] = []
    for _, line in [*body, (0, "")]:
        if words and (not line or unbulleted(line) != line.strip()):
            yield " ".join(words)
            words = []
        if line and line != "```":
            words.append(unbulleted(line))
