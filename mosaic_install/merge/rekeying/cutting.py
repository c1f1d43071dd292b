"""Take a member out of a text, with the comment above it and the one after it."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mosaic_install.merge.rekeying.finding import Found
from mosaic_install.merge.rekeying.outline import Member, Outline, Splice

VERBATIM = ("toml", "env", "properties")
"""In these, the indentation of a value's later lines may be part of it."""


class Cutting(NamedTuple):
    """A member without its key, and moved to the left margin."""

    preface: Sequence[str]
    head: str
    """What precedes the key, such as `export`."""
    tail: str
    note: str = ""


def cutting_of(outline: Outline, found: Found) -> Cutting:
    member, text = found.member, outline.text
    tail = text[member.key_end : member.end]
    if outline.syntax not in VERBATIM:
        tail = tail.replace(f"\n{outline.margin(member)}", "\n")
    head = text[member.start : member.key_start]
    return Cutting(preface(outline, found), head, tail, _note(outline, member))


def preface(outline: Outline, found: Found) -> list[str]:
    """The comment lines right above a member, without their indentation."""
    lines = outline.text[preface_start(outline, found) : outline.line_start(found.member.start)]
    return [line.strip() for line in lines.split("\n")[:-1]]


def preface_start(outline: Outline, found: Found) -> int:
    """Where the comment that touches a member begins. A deeper one is about the line before."""
    member, position = found.member, found.trail[-1].position
    start = outline.line_start(member.start)
    parent = found.parent
    if position:
        floor = parent.children[position - 1].end
    elif len(found.trail) == 2 and not parent.commas:  # the file's first member
        floor = 0
    else:
        floor = parent.key_end
    while start > floor and outline.has_own_lines(member):
        previous = outline.line_start(start - 1)
        line = outline.text[previous:start]
        depth = len(line) - len(line.lstrip())
        is_comment = line.lstrip().startswith(outline.signs) and not line.startswith("#!")
        if previous < floor or not is_comment or depth > len(outline.margin(member)):
            break
        start = previous
    return start


def said(outline: Outline, member: Member) -> tuple[str, ...]:
    """The same for two members that differ only in their keys, spacing and quotes."""
    written = outline.text[member.key_end : member.end] + _note(outline, member)
    return (member.kind, re.sub(r"""[\s"',]+""", "", written), *member.values())


def with_emptied(outline: Outline, found: Found, may_go: Callable[[Found], bool]) -> Found:
    """The outermost container that holds a member and nothing else, not even a comment."""
    text, inner = outline.text, found
    while len(found.trail) > 2:
        outer = Found(found.trail[:-1])
        parent = outer.member
        around = text[parent.start : min(preface_start(outline, inner), inner.member.start)]
        around += text[inner.member.end + len(_note(outline, inner.member)) : parent.end]
        around += _note(outline, parent) if parent.commas else ""
        is_bare = len(parent.children) == 1 and not any(sign in around for sign in outline.signs)
        if not (is_bare and parent.key and may_go(outer)):
            break
        found = outer
    return found


def cut(outline: Outline, found: Found, in_its_place: Sequence[str] = ()) -> Splice:
    """Put these comment lines in the place of a member and its preface."""
    text, member = outline.text, found.member
    siblings, position = found.parent.children, found.trail[-1].position
    is_last = position + 1 == len(siblings)
    if not outline.has_own_lines(member):
        if not is_last:
            return Splice(member.start, siblings[position + 1].start)
        return Splice(siblings[position - 1].end if position else member.start, member.end)
    start, end = preface_start(outline, found), outline.line_end(member.end)
    lines = "".join(f"{outline.margin(member)}{line}\n" for line in in_its_place)
    has_comma = text[member.end : end].lstrip().startswith(",")
    if found.parent.commas and position and is_last and not has_comma:
        previous = siblings[position - 1].end
        return Splice(previous, end, re.sub(r"\A(\s*),", r"\1", text[previous:start]) + lines)
    if not lines and (not start or text.endswith("\n\n", 0, start)):  # no second blank line stays
        start, end = max(0, start - (end == len(text))), end + text.startswith("\n", end)
    return Splice(start, end, lines)


def without(outline: Outline, found: Found, in_its_place: Sequence[str] = ()) -> Outline:
    return outline.spliced([cut(outline, found, in_its_place)])


def as_comments(outline: Outline, member: Member) -> list[str]:
    """Its own comments get a second sign, so that they are still comments if it is restored."""
    lines = outline.text[member.start : outline.line_end(member.end)].split("\n")[:-1]
    margin, sign = outline.margin(member), outline.signs[0]
    bare = (line.removeprefix(margin).rstrip() for line in lines)
    return [f"{sign} {line}".rstrip() for line in bare]


def _note(outline: Outline, member: Member) -> str:
    """The comment after a member, with the space before it. A setting's text has its own."""
    after = outline.text[member.end : outline.line_end(member.end)].rstrip()
    note = re.sub(r"\A[ \t]*,", "", after)
    return note if note.lstrip().startswith(outline.signs) else ""
