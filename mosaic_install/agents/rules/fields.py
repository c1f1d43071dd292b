"""The labelled fields under a rule's heading."""

import re
from typing import NamedTuple

from mosaic_install.agents.inline import DASH, bare, item_depth, slug
from mosaic_install.agents.rules.model import unparsed
from mosaic_install.text.markdown import indent, opens_item, unbulleted

FIELDS = ("decision", "governs", "applies-to", "status", "retired")
RETIRED = ("retired", "superseded", "withdrawn", "deprecated", "obsolete", "repealed", "inactive")
BAD_HEADING = "a rule's heading is `### Rule N — title`"
CODE_LINE = "```"
"""Stands for each line of a code fence, which is no part of any field."""
_RETIRED_LINE = (
    r"(?:[>_*(\[ ]++(?i:retired)|Retired|RETIRED)[\W_]*(?:$|\d|(?<=: )|(?:on|in|since|by) )"
)
_NEXT_FIELD = r"(?i) (?=\*\*(?:governs|applies to|status)(?::\*\*|\*\*:))"

NumberedLine = tuple[int, str]


class Fields(NamedTuple):
    values: dict[str, str]
    other: list[int]
    """The lines that belong to no field."""


def read_fields(body: list[NumberedLine], path: str) -> Fields:
    """A field runs on through wrapped lines and its own list, and ends at any other text."""
    fields: dict[str, list[str]] = {}
    other: list[int] = []
    words: list[str] | None = None
    depth, after_gap, listing = 0, False, False
    for number, line in body:
        if not line:
            after_gap = True
            continue
        name, value = label(line)
        is_item = opens_item(line)
        if re.match(rf"(?i)[#*_]++rule \d+ ?(?::|{DASH})", line):
            raise unparsed(path, number, BAD_HEADING)
        if name not in FIELDS and re.match(_RETIRED_LINE, unbulleted(line)):
            name, value = "retired", "yes"
        if name in ("retired", "status") and _is_enclosed(line, words, depth, listing, other):
            if name == "status" and slug(value).partition("-")[0] in RETIRED:
                raise unparsed(path, number, "to retire a rule, align Status with its Decision")
            name = ""
        if name in fields:
            raise unparsed(path, number, f"the rule has `{name}` twice")
        if name in FIELDS:
            words = fields[name] = [value] if value else []
            depth, listing = item_depth(line), False
        elif words is not None and _continues(line, words, depth, after_gap, listing):
            listing = listing or is_item
            if is_item and words and words[-1][-1] not in ".:;,":
                words[-1] += ";"
            words.append(unbulleted(line))
        else:
            words = None
            other.append(number)
        after_gap = False
    return Fields({name: " ".join(" ".join(each).split()) for name, each in fields.items()}, other)


def _is_enclosed(
    line: str, words: list[str] | None, depth: int, listing: bool, other: list[int]
) -> bool:
    """Whether a line is within the text above it, so that it is not about the rule itself."""
    if words is None:
        return bool(other) and indent(line) > depth
    is_list = listing or not words or words[-1].endswith(":")
    return indent(line) > depth or (not depth and is_list and opens_item(line))


def _continues(line: str, words: list[str], depth: int, after_gap: bool, listing: bool) -> bool:
    if line == CODE_LINE:
        return False
    if indent(line) > depth:
        return True
    content = unbulleted(line)
    if opens_item(line):
        is_open = listing or not words or words[-1].endswith(":")
        return not depth and (is_open or not (after_gap or label(line)[0]))
    return not (label(line)[0] and not content[0].islower()) and not (after_gap and words)


def label(line: str) -> tuple[str, str]:
    """The name and value of `**Name:** value`, however it is emphasised."""
    content = unbulleted(line)
    labelled = re.match(r"([*_]{0,2})([A-Za-z][A-Za-z -]{0,20}?)(?: ?:\1|\1 ?:)(?!//)", content)
    labelled = labelled or re.match(
        rf"(?i)([*_]{{0,2}})(decision|governs|applies to|status|retired)"
        rf"(?:\.?\1\.?$|\1 {DASH}+ |(?=[.*_])\.?\1(?<=[*_]) )",
        content,
    )
    return (slug(labelled[2]), content[labelled.end() :].strip()) if labelled else ("", "")


def pointers(typed: str) -> tuple[str, ...]:
    """The clause ids in a Governs field. Text with none counts as one, so that it is reported."""
    ids = re.findall(
        r"(?<![\w./-])[a-z][\w-]*+(?>\.[\w-]+)++", re.sub(r"\([^()]*\)", "", typed.lower())
    )
    ids = [name for name in ids if not name.endswith(".md")]  # the file that holds the clause
    if ids or slug(typed) in ("", "none", "n-a"):
        return tuple(ids)
    return (bare(typed).strip("[]"),)


def says_more(governs: str) -> bool:
    """Whether a Governs field has words beside its pointers, such as `except in production`."""
    rest = re.sub(r"[\w/-]++(?>\.[\w-]++)++|\band\b", "", governs)
    return slug(rest) not in ("", "none", "n-a")


def apart(line: str) -> list[str]:
    """A line, or each of several bold fields that share it."""
    if line.count("**") <= 2 or label(line)[0] not in FIELDS:
        return [line]
    content = unbulleted(line)
    return [line.removesuffix(content) + field for field in re.split(_NEXT_FIELD, content)]
