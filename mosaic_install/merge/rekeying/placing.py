"""Write a member under its new key, making whatever has to enclose it."""

import json
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from mosaic_install.merge.rekeying.cutting import VERBATIM, Cutting, preface_start
from mosaic_install.merge.rekeying.finding import Found, Hop, Trail, first, hops
from mosaic_install.merge.rekeying.outline import Kind, Member, Outline, Stuck
from mosaic_install.text.keys import Key, between, words_of


class Level(NamedTuple):
    """A container on the way to a key."""

    used: int
    kind: Kind
    header: str = ""
    """As the release writes it, with `closing`, in a settings file."""
    closing: str = "}"


class Target(NamedTuple):
    key: Key
    levels: tuple[Level, ...]
    is_shipped: bool
    """The levels are those of the release's own text, and no guess."""


def target_of(outline: Outline, key: Key, source: Found, release: Outline | None) -> Target:
    """Whether a dot nests or is part of a key, the release shows, or else the old key does."""
    if release and (model := first(release, key)):
        trail = model.trail
        levels = tuple(_level(release, hop) for hop in trail[1:-1] if hop.member.key)
        spelled = tuple(part for hop in trail for part in hop.member.key)
        return Target(key if release.dialect else spelled, levels, True)
    joints = list(accumulate(len(part.split(".")) for part in key))
    own_words = len(words_of(source.member.key))
    if outline.syntax == "nginx":
        return Target(key, tuple(Level(used, "block") for used in joints[:-1]), False)
    if outline.syntax in ("json", "yaml"):
        nested = joints[:-1] if own_words == 1 else []
        return Target(key, tuple(Level(used, "map") for used in nested), False)
    in_section = any(hop.member.kind == "section" for hop in source.trail[:-1])
    has_sections = in_section or (own_words == 1 and outline.syntax in ("toml", "ini", "systemd"))
    header = joints[:-1][-own_words:][:1] if has_sections else []
    return Target(key, tuple(Level(used, "section") for used in header), False)


def way_in(outline: Outline, scope: Trail, target: Target) -> tuple[Trail, list[Level]]:
    """The innermost container that the file has for a key, and those that it lacks."""
    words, trail = outline.folded(target.key), scope
    joints = {level.used for level in target.levels}
    is_free = outline.syntax == "toml" or not target.is_shipped
    while True:
        used = trail[-1].used
        further = [
            hop
            for hop in hops(outline, trail, words[:-1])
            if hop.member.is_container and hop.used > used and (is_free or hop.used in joints)
        ]
        if not further:
            break
        nearest = max(further, key=lambda hop: (hop.used, hop.position))
        if nearest.member.kind == "block" and sum(hop.used == nearest.used for hop in further) > 1:
            raise Stuck(f"could go into any of your {nearest.member.key[0]} blocks")
        trail = (*trail, nearest)
    missing = [level for level in target.levels if level.used > used]
    inner = trail[-1].member
    if (inner.commas and outline.syntax == "toml") or (inner.kind == "section" and outline.dialect):
        missing = [level for level in missing if level.kind != "section"]
    return trail, missing


def spelled(outline: Outline, key: Key, like: str) -> str:
    """A key as it has to be written. `like` is the old one, whose want of quotes it keeps."""
    if outline.syntax == "toml":
        return ".".join(p if re.fullmatch(r"[\w-]+", p, re.ASCII) else _quoted(p) for p in key)
    name = ".".join(key)
    plain = r"[^\W\d][\w$]*" if outline.syntax == "json" else r"[^\W\d][\w./-]*"
    may_be_bare = re.fullmatch(plain, name) and not like.startswith(('"', "'"))
    return name if outline.dialect or may_be_bare else _quoted(name)


def inserted(outline: Outline, scope: Trail, target: Target, cutting: Cutting, like: str) -> str:
    trail, missing = way_in(outline, scope, target)
    parent = trail[-1].member
    starts = [trail[-1].used, *(level.used for level in missing)]
    key = spelled(outline, between(target.key, starts[-1]), like)
    piece = _Piece(cutting.preface, cutting.head + key + cutting.tail, cutting.note)
    for start, level in reversed(list(zip(starts, missing, strict=False))):
        if level.kind == "section":
            start = 0 if outline.syntax == "toml" else start
            name = spelled(outline, between(target.key, start, level.used), like)
            return _with_section(outline, scope, level.header or f"[{name}]", piece)
        name = spelled(outline, between(target.key, start, level.used), like)
        piece = _enclosed(outline, parent, level, name, piece)
    if parent.commas:
        return _among_commas(outline, parent, piece)
    return _among_lines(outline, trail, piece)


class _Piece(NamedTuple):
    preface: Sequence[str]
    text: str
    note: str = ""

    def lines(self, outline: Outline, margin: str, comma: str = "") -> str:
        text = self.text
        if outline.syntax not in VERBATIM:
            text = re.sub(r"\n(?!\n)", f"\n{margin}", text)
        return "".join(f"{margin}{line}\n" for line in (*self.preface, text + comma + self.note))

    def inline(self) -> str:
        if self.preface or self.note:
            raise Stuck("has a comment, which has no room on the line that it goes to")
        return self.text


def _level(release: Outline, hop: Hop) -> Level:
    member, text = hop.member, release.text
    if not release.dialect:
        return Level(hop.used, member.kind)
    header = text[member.start : release.line_end(member.start)].strip()
    return Level(
        hop.used, member.kind, header, text[release.line_start(member.end) : member.end].strip()
    )


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _indent(outline: Outline) -> str:
    first = re.search(r"(?m)^[ \t]+(?=[\w\"'])", outline.text)
    return first[0] if first else "  "


def _enclosed(outline: Outline, parent: Member, level: Level, name: str, piece: _Piece) -> _Piece:
    if level.kind == "list":
        raise Stuck(f"would go into the list {name}, and no item is named")
    if outline.syntax == "toml":
        return piece._replace(text=f"{name}.{piece.text}")
    if parent.commas and _is_inline(outline, parent):
        return _Piece((), f"{name}: {{{piece.inline()}}}")
    body = piece.lines(outline, _indent(outline))
    if level.kind == "block":
        return _Piece((), f"{level.header or name + ' {'}\n{body}{level.closing}")
    return _Piece((), f"{name}: {{\n{body}}}" if parent.commas else f"{name}:\n{body[:-1]}")


def _is_inline(outline: Outline, parent: Member) -> bool:
    if parent.children:
        return not outline.has_own_lines(parent.children[-1])
    return outline.syntax == "toml" or "\n" not in outline.text.strip()


def _among_commas(outline: Outline, parent: Member, piece: _Piece) -> str:
    text = outline.text
    if parent.children:
        last = parent.children[-1]
        if _is_inline(outline, parent):
            return f"{text[: last.end]}, {piece.inline()}{text[last.end :]}"
        at, has_comma = outline.line_end(last.end), re.match(r"[ \t]*,", text[last.end :])
        lines = piece.lines(outline, outline.margin(last), "," if has_comma else "")
        return (
            text[: last.end] + ("" if has_comma else ",") + text[last.end : at] + lines + text[at:]
        )
    before, after = text[: parent.end - 1].rstrip(), text[parent.end - 1 :]
    if _is_inline(outline, parent):
        return before + piece.inline() + after
    line = text[outline.line_start(parent.start) :]
    margin = line[: len(line) - len(line.lstrip(" \t"))]
    return f"{before}\n{piece.lines(outline, margin + _indent(outline))}{margin}{after}"


def _among_lines(outline: Outline, trail: Trail, piece: _Piece) -> str:
    parent, text = trail[-1].member, outline.text
    plain = [child for child in parent.children if child.kind != "section"]
    if plain:
        at, margin = outline.line_end(plain[-1].end), outline.margin(plain[-1])
    elif len(trail) > 1:
        at, margin = outline.line_end(parent.key_end), outline.margin(parent)
        margin += "" if parent.kind == "section" else _indent(outline)
    elif parent.children:  # below a header, it would be in that section
        at, margin = preface_start(outline, Found((*trail, Hop(parent.children[0], 0, 0)))), ""
    else:
        at, margin = len(text), ""
    return text[:at] + piece.lines(outline, margin) + text[at:]


def _with_section(outline: Outline, scope: Trail, header: str, piece: _Piece) -> str:
    text, outer = outline.text, scope[-1].member
    at = outline.line_end(outer.end) if len(scope) > 1 else len(text)
    at = outline.line_start(outer.end) if outer.kind == "block" else at
    gap = "\n" if text[:at].strip() and not text[:at].endswith("\n\n") else ""
    return f"{text[:at]}{gap}{header}\n{piece.lines(outline, '')}{text[at:]}"


def opened_up(outline: Outline, parent: Member) -> str | None:
    """The text with an empty `{}` of YAML's taken away, so that lines can go under its key."""
    if outline.syntax != "yaml" or not parent.commas or parent.children or not parent.key:
        return None
    if not outline.has_own_lines(parent):
        return None
    return outline.text[: parent.key_end] + ":" + outline.text[parent.end :]
