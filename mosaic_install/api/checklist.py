"""The checklist as callers see it, and as a text to mark in an editor."""

import re
from collections.abc import Callable, Iterator, Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.extensions import related_text
from mosaic_install.home.checklist import listed, within
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.migration.callers import calls
from mosaic_install.plan.resolving.checklist import Point, groups, numbered
from mosaic_install.plan.resolving.reviewing import Marks
from mosaic_install.results.resolving import ChecklistLine
from mosaic_install.text.encoding import decode

_INSTRUCTIONS = """\
# Put k in a box to keep that as your own, or d to drop it. A mark on a group or a section holds
# for all under it that has no mark. What is left unmarked stays as it is, for another time.
# Only the boxes and their numbers are read.
"""
_BOX = r"\s*\[([^\]]*)\]\s*(\d+(?:\.\d+)*)(?!\S)"


def lines_of(draft: Draft, path: str) -> tuple[ChecklistLine, ...]:
    files = within(listed(draft), path)
    found, related = groups(draft, files), related_text(draft)
    on_list = {file.path for file in files}
    callers: dict[str, list[str]] = {}
    for script, called in calls(draft, sorted(on_list)):
        if script not in on_list:
            callers.setdefault(called, []).append(script)
    lines = [
        _line(draft, number, point, related)._replace(
            callers=tuple(callers.get(point.file.path, ()))
        )
        for number, point in numbered(found)
    ]
    for first, group in enumerate(found, 1):
        lines.append(ChecklistLine(str(first), "group", group.title, group.advice))
        for second, section in enumerate(group.sections, 1):
            lines.append(ChecklistLine(f"{first}.{second}", "section", section.title))
    return tuple(sorted(lines, key=lambda line: [int(n) for n in line.number.split(".")]))


def _line(
    draft: Draft, number: str, point: Point, beside: Callable[[str], str | None]
) -> ChecklistLine:
    file, rule = point
    if rule is None:
        kind = "file" if file.kind == "stranded" else "leftover"
        return ChecklistLine(number, kind, file.origin, decode(draft.data(file.path) or b"") or "")
    text = "\n".join(block.text for block in (*rule.lead_ins, rule.block))
    return ChecklistLine(number, "rule", text, beside=beside(text))


def as_text(lines: Sequence[ChecklistLine]) -> bytes:
    return "\n".join([_INSTRUCTIONS, *_text_lines(lines), ""]).encode(errors="surrogateescape")


def _text_lines(lines: Sequence[ChecklistLine]) -> Iterator[str]:
    for line in lines:
        margin = "    " * line.number.count(".")
        first, *rest = line.label.split("\n")
        if line.kind == "group":
            rest.append(line.text)
            yield ""
        if line.beside:
            rest.append(f"compare: {line.beside}")
        if line.callers:
            rest.append(f"mentioned in {', '.join(line.callers)}")
        yield f"{margin}[ ] {line.number} {first}"
        yield from (f"{margin}#     {more}" for more in rest)


def read_marks(text: str) -> Marks:
    """The marks in an edited checklist. A line that was deleted marks nothing."""
    marks: dict[str, list[str]] = {"k": [], "d": [], "": []}
    for position, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        box = re.match(_BOX, line)
        if not box or box[1].strip().lower() not in marks:
            raise MosaicError(
                "syntax",
                f"Line {position} of the checklist must start with [k], [d] or [ ] and its number.",
            )
        marks[box[1].strip().lower()].append(box[2])
    return Marks(tuple(marks["k"]), tuple(marks["d"]))


def checked(marks: Marks, lines: Sequence[ChecklistLine]) -> Marks:
    known = {line.number for line in lines}
    for number in (*marks.keep, *marks.drop):
        if number not in known:
            raise MosaicError("syntax", f"The checklist has no number {number}. Correct it.")
    if twice := sorted(set(marks.keep) & set(marks.drop)):
        raise MosaicError("syntax", f"{twice[0]} is both kept and dropped. Choose one.")
    return marks
