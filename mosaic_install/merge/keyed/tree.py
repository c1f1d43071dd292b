"""One tree for all data formats, which holds every character of the text."""

import re
from typing import NamedTuple

from mosaic_install.text.data.spans import Data, Span


class Node(NamedTuple):
    """An entry, written as gap, text, its parent's comma, and note."""

    key: str
    data: Data
    text: str  # the opening, the children and the closing
    source: str = ""  # the whole file
    span: Span | None = None
    gap: str = ""  # the line break, comments and indentation before it
    note: str = ""  # a comment that ends its last line
    table: tuple[str, ...] = ()  # the key path in a TOML table's header
    commas: bool = False
    # The rest is filled in by `opened`, since most entries are taken whole.
    opening: str = ""
    children: tuple["Node", ...] = ()
    closing: str = ""
    last_comma: bool = False
    spacing: str = ""  # the plain gap between two children

    @property
    def is_scalar(self) -> bool:
        return isinstance(self.data, str)

    @property
    def is_list(self) -> bool:
        return isinstance(self.data, list)

    @property
    def is_table_item(self) -> bool:
        """Whether it is a TOML `[[table]]`: a list item that stands among a map's entries."""
        return bool(self.table) and self.key.startswith("[[")


def node_at(source: str, span: Span, gap: str = "", note: str = "") -> Node:
    text = source[span.start : span.end]
    return Node(span.key, span.data, text, source, span, gap, note, span.table, span.commas)


def opened(node: Node) -> Node:
    """A map or list, with its text shared out among its children."""
    text, span, written = node.source, node.span, node.text
    if span is None or node.is_scalar:
        return node
    if not span.children:
        opening = written[:-1].rstrip() if span.commas else written
        return node._replace(opening=opening, closing=written[len(opening) :])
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
        children.append(node_at(text, child, gap, note))
        gap = after[len(note) :]
    return node._replace(
        opening=opening,
        children=tuple(children),
        closing=gap,
        last_comma=bool(comma),
        spacing=_spacing(text, span, children),
    )


def in_style_of(model: Node, node: Node) -> Node | None:
    """A YAML map or list, rewritten in brackets or as a block, as `model` is.

    None unless each of its entries is one line, without comments.
    """
    if node.commas == model.commas:
        return node
    if "#" in node.text or any("\n" in child.text for child in node.children):
        return None
    children = []
    for child in node.children:
        text = child.text
        if node.is_list:
            text = text.removeprefix("-").lstrip() if model.commas else f"- {text}"
        if model.commas and not (child.commas or child.is_scalar):
            return None
        if model.commas and child.is_scalar and re.search(r"^[^\"']*[,\[\]{}]", text):
            return None
        spacing = model.spacing if model.children else " "
        children.append(child._replace(text=text, gap=spacing, note=""))
    return model._replace(data=node.data, text=node.text, children=tuple(children))


def _spacing(text: str, span: Span, children: list[Node]) -> str:
    gap = children[-1].gap
    if "\n" in gap:
        margin = gap[gap.rindex("\n") + 1 :]
        return "\n" + margin[: len(margin) - len(margin.lstrip())]
    if span.commas:
        return gap if len(children) > 1 and not gap.strip() else " "
    start = span.children[0].start
    return "\n" + " " * (start - text.rfind("\n", 0, start) - 1)
