"""One tree for all three formats, which holds every character of the text."""

import re
from typing import Literal, NamedTuple

MAX_DEPTH = 100

Kind = Literal["map", "list", "scalar"]


class Span(NamedTuple):
    """Where a reader found an entry. It starts at its key, or at its dash in a YAML list."""

    key: str
    start: int
    end: int
    kind: Kind
    scalar: str = ""
    children: tuple["Span", ...] = ()
    commas: bool = False  # brackets and commas, as against one entry a line


class Node(NamedTuple):
    """An entry, written as gap, text, its parent's comma, and note."""

    key: str
    kind: Kind
    value: str  # equal for equal data, however it is laid out
    text: str  # the opening, the children and the closing
    gap: str = ""  # the line break, comments and indentation before it
    note: str = ""  # a comment that ends its last line
    opening: str = ""
    children: tuple["Node", ...] = ()
    closing: str = ""
    commas: bool = False
    last_comma: bool = False
    spacing: str = ""  # the plain gap between two children


def grow(text: str, span: Span) -> Node:
    """Share out the text around a span's children."""
    node = Node(span.key, span.kind, span.scalar, text[span.start : span.end], commas=span.commas)
    if span.kind == "scalar":
        return node
    if not span.children:
        opening = node.text[:-1].rstrip() if span.commas else node.text
        return node._replace(value=span.kind, opening=opening, closing=node.text[len(opening) :])
    before = text[span.start : span.children[0].start]
    opening = before.partition("\n")[0] if "\n" in before else before.rstrip()
    gap, comma = before[len(opening) :], None
    children = []
    limits = [*(child.start for child in span.children[1:]), span.end]
    for child, limit in zip(span.children, limits, strict=True):
        after = text[child.end : limit]
        if comma := re.match(r"\s*,", after) if span.commas else None:
            after = after[comma.end() :]
        note = after.partition("\n")[0] if "\n" in after or not span.commas else ""
        children.append(grow(text, child)._replace(gap=gap, note=note))
        gap = after[len(note) :]
    values = [f"{child.key}={child.value}" for child in children]
    return node._replace(
        value=f"{span.kind}({','.join(sorted(values) if span.kind == 'map' else values)})",
        opening=opening,
        children=tuple(children),
        closing=gap,
        last_comma=bool(comma),
        spacing=_spacing(text, span, children),
    )


def _spacing(text: str, span: Span, children: list[Node]) -> str:
    gap = children[-1].gap
    if "\n" in gap:
        margin = gap[gap.rindex("\n") + 1 :]
        return "\n" + margin[: len(margin) - len(margin.lstrip())]
    if span.commas:
        return gap if len(children) > 1 and not gap.strip() else " "
    start = span.children[0].start
    return "\n" + " " * (start - text.rfind("\n", 0, start) - 1)
