"""The owner's standing rules, read from Markdown as data."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.contract.markdown import DASH, bare, heading, slug, spoken_lines, unbulleted
from mosaic_install.errors import MosaicError
from mosaic_install.merge.blocks import indent

NUMBERED = rf"rule #?(\d{{1,9}})\b ?(?:{DASH}+|[:.])? ?(.*)"
_UNDERLINED = r"(?im)^((?:retired )?rules|always ask the owner) *\n(?:--+|==+) *$"
_FIELDS = ("decision", "governs", "applies-to", "status", "retired")
_ASK = ("always-ask", "ask-the-owner")
_HEADING = "a rule's heading is `### Rule N — title`"
_LIVE = ("", "active", "live", "accepted")
_RETIRED = ("retired", "superseded", "withdrawn", "deprecated", "obsolete", "repealed", "inactive")
_RETIRED_TITLE = (
    rf"(?i)^(?:[(\[]retired\b[^()\[\]]*[)\]]|retired(?=:)):? (?:{DASH}+ )?"
    rf"| ?(?:[(\[]retired\b[^()\[\]]*[)\]]|{DASH} retired)$"
)
_RETIRED_LINE = (
    r"(?:[>_*(\[ ]++(?i:retired)|Retired|RETIRED)[\W_]*(?:$|\d|(?<=: )|(?:on|in|since|by) )"
)
_NEXT_FIELD = r"(?i) (?=\*\*(?:governs|applies to|status)(?::\*\*|\*\*:))"

Line = tuple[int, str]


class Rule(NamedTuple):
    number: int
    title: str
    decision: str
    governs: tuple[str, ...]
    applies_to: str
    retired: bool
    line: int

    @property
    def name(self) -> str:
        return f"Rule {self.number} — {self.title}"

    @property
    def fields(self) -> list[tuple[str, str]]:
        """The label and text of each field that it has."""
        governs = ", ".join(f"[{clause}]" for clause in self.governs)
        fields = {"Decision": self.decision, "Governs": governs, "Applies to": self.applies_to}
        return [(label, text) for label, text in fields.items() if text]


class Rules(NamedTuple):
    path: str
    rules: list[Rule]
    always_ask: list[str]
    unread: list[int]
    """The lines of other text, which reaches no agent."""
    end: int | None = None
    """The last line of the `Rules` section."""

    @property
    def live(self) -> list[Rule]:
        return [rule for rule in self.rules if not rule.retired]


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
                raise _unparsed(path, section.line, "a rule belongs under `## Rules`")
            found.rules.append(_rule(section, under == "retired", found))
        elif name.startswith(_ASK) or (under == "ask" and section.level > under_level):
            if under != "ask":
                under, under_level = "ask", section.level
            found.always_ask.extend(_items(section.body))
        elif under == "rules" and section.level > under_level and not name.startswith("retired"):
            raise _unparsed(path, section.line, _HEADING)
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
        raise _unparsed(path, found.unread[0], "there is text, and no `## Rules` heading")
    for section in sections if not found.rules else ():
        if slug(section.title) == "rules":
            for number, line in section.body:
                if unbulleted(line) != line.strip():
                    raise _unparsed(path, number, "a rule opens with `### Rule N — title`")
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
        if level > 3 and slug(title) in _FIELDS:
            section.body.append((number, f"{title.rstrip(':')}:"))
        elif level:
            yield section
            section = _Section(level, title, number, [])
        elif line != with_code:
            section.body.append((number, "```"))
        elif line.count("**") > 2 and _label(line)[0] in _FIELDS:
            marker = line[: len(line) - len(unbulleted(line))]
            fields = re.split(_NEXT_FIELD, unbulleted(line))
            section.body.extend((number, marker + field) for field in fields)
        else:
            section.body.append((number, line if line.strip("-*_ ") else ""))
    yield section


def _other_text(section: _Section, path: str) -> Iterator[int]:
    for number, line in section.body:
        if _label(line)[0] == "decision":
            raise _unparsed(path, number, "this Decision has no `### Rule N — title` above it")
        if line:
            yield number


def _rule(section: _Section, retired: bool, found: Rules) -> Rule:
    match = section.numbered
    assert match
    number, fields = int(match[1]), _fields(section.body, found)
    title = re.sub(_RETIRED_TITLE, "", match[2])
    status = slug(fields.get("status", "")).partition("-")[0]
    retired = retired or title != match[2] or "~~" in section.title or status in _RETIRED
    retired = retired or slug(fields.get("retired", "no")) not in ("no", "false")
    if status not in _LIVE + _RETIRED:
        raise _unparsed(
            found.path, section.line, f"Rule {number}'s Status is not active or retired"
        )
    for name, value in (("title", title), ("Decision", fields.get("decision") or retired)):
        if not value:
            raise _unparsed(found.path, section.line, f"Rule {number} has no {name}")
    decision, applies_to = fields.get("decision", ""), fields.get("applies-to", "")
    governs = _pointers(fields.get("governs", ""))
    return Rule(number, title, decision, governs, applies_to, retired, section.line)


def _fields(body: list[Line], found: Rules) -> dict[str, str]:
    """A field runs on through wrapped lines and its own list, and ends at any other text."""
    fields: dict[str, list[str]] = {}
    words: list[str] | None = None
    depth, after_gap, listing = 0, False, False
    for number, line in body:
        if not line:
            after_gap = True
            continue
        name, value = _label(line)
        is_item = unbulleted(line) != line.strip()
        if re.match(rf"(?i)[#*_]++rule \d+ ?(?::|{DASH})", line):
            raise _unparsed(found.path, number, _HEADING)
        if name not in _FIELDS and re.match(_RETIRED_LINE, unbulleted(line)):
            name, value = "retired", "yes"
        if name in fields:
            raise _unparsed(found.path, number, f"the rule has `{name}` twice")
        if name in _FIELDS:
            words = fields[name] = [value] if value else []
            depth, listing = indent(line) + is_item, False
        elif words is not None and _continues(line, words, depth, after_gap, listing):
            listing = listing or is_item
            if is_item and words and words[-1][-1] not in ".:;,":
                words[-1] += ";"
            words.append(unbulleted(line))
        else:
            words = None
            found.unread.append(number)
        after_gap = False
    return {name: " ".join(" ".join(words).split()) for name, words in fields.items()}


def _continues(line: str, words: list[str], depth: int, after_gap: bool, listing: bool) -> bool:
    if line == "```":
        return False
    if indent(line) > depth:
        return True
    content = unbulleted(line)
    if content != line.strip():
        is_open = listing or not words or words[-1].endswith(":")
        return not depth and (is_open or not (after_gap or _label(line)[0]))
    return not (_label(line)[0] and not content[0].islower()) and not (after_gap and words)


def _label(line: str) -> tuple[str, str]:
    """The name and value of `**Name:** value`, however it is emphasised."""
    content = unbulleted(line)
    labelled = re.match(r"([*_]{0,2})([A-Za-z][A-Za-z -]{0,20}?)(?: ?:\1|\1 ?:)(?!//)", content)
    labelled = labelled or re.match(
        rf"(?i)([*_]{{0,2}})(decision|governs|applies to|status|retired)"
        rf"(?:\.?\1\.?$|\1 {DASH}+ |(?=[.*_])\.?\1(?<=[*_]) )",
        content,
    )
    return (slug(labelled[2]), content[labelled.end() :].strip()) if labelled else ("", "")


def _pointers(typed: str) -> tuple[str, ...]:
    """The clause ids in a Governs field. Without any, its text: a pointer that dangles."""
    ids = re.findall(
        r"(?<![\w./-])[a-z][\w-]*+(?:\.[\w-]+)++", re.sub(r"\([^()]*\)", "", typed.lower())
    )
    ids = [name for name in ids if not name.endswith(".md")]  # the file that holds the clause
    if ids or slug(typed) in ("", "none", "n-a"):
        return tuple(ids)
    return (bare(typed).strip("[]"),)


def _items(body: list[Line]) -> Iterator[str]:
    """Each item or paragraph. Whatever stands here can only make an agent ask, so none is lost."""
    words: list[str] = []
    for _, line in [*body, (0, "")]:
        if words and (not line or unbulleted(line) != line.strip()):
            yield " ".join(words)
            words = []
        if line and line != "```":
            words.append(unbulleted(line))


def _unparsed(path: str, line: int, cause: str) -> MosaicError:
    return MosaicError("rules", f"{path}, line {line}: {cause}. Correct that line.")
