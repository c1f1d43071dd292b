"""Read YAML from its parser's events, so that no tag runs and no alias expands."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

import yaml

from mosaic_install.merge.keyed.tree import MAX_DEPTH, Span

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NOT_A_STRING = re.compile(r"\+?[\d._]+|true|false|yes|no|on|off|null|~|", re.IGNORECASE)


def load(text: str) -> object:
    documents = [_data(document) for document in _documents(text)]
    return documents[0] if len(documents) == 1 else documents


def outline(text: str) -> Span:
    documents = _documents(text)
    if len(documents) == 1:
        return documents[0]
    numbered = tuple(span._replace(key=str(index)) for index, span in enumerate(documents))
    return Span("", 0, len(text), "map", "", numbered)


def _data(span: Span) -> object:
    if span.kind == "map":
        return {child.key: _data(child) for child in span.children}
    return [_data(child) for child in span.children] if span.kind == "list" else span.scalar


@lru_cache(maxsize=4)  # a merge asks for the data and then for the outline
def _documents(text: str) -> list[Span]:
    # To the parser, any byte of a code page and any rare line break is just a letter.
    plain = text.encode("utf-8", "replace").decode()
    for line_break in "\r\x85\u2028\u2029":
        plain = plain.replace(line_break, "?")
    try:
        return _Reader(plain).documents()
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.events: Iterator[Any] = yaml.parse(text, _LOADER)
        self.lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.anchors: set[str] = set()

    def documents(self) -> list[Span]:
        starts = (event for event in self.events if isinstance(event, yaml.DocumentStartEvent))
        return [self._value(next(self.events), 0) for _ in starts]

    def _value(self, event: Any, depth: int) -> Span:
        start, end = self._offset(event.start_mark), self._offset(event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise ValueError(f"no anchor is named {event.anchor}")
            return Span("", start, end, "scalar", "*" + event.anchor)
        self.anchors.add(event.anchor)
        if isinstance(event, yaml.ScalarEvent):
            # Quotes change the value only of what would otherwise not be a string.
            quote = '"' if event.style and _NOT_A_STRING.fullmatch(event.value) else ""
            end = start + len(self.text[start:end].rstrip())
            return Span("", start, end, "scalar", quote + event.value)
        if depth > MAX_DEPTH:
            raise ValueError("nested too deeply")
        is_map, flow = isinstance(event, yaml.MappingStartEvent), bool(event.flow_style)
        children = []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            child = self._value(event, depth + 1)
            if is_map:
                key = child.scalar.lstrip('"') or self.text[child.start : child.end]
                found = self._value(next(self.events), depth + 1)
                child = Span(key, child.start, *found[2:])
            elif not flow:
                child = child._replace(start=self.text.rindex("-", 0, child.start))
            children.append(child)
        if is_map and len({child.key for child in children}) < len(children):
            raise ValueError("a key is doubled")
        end = self._offset(event.end_mark) if flow else self.text.index("\n", children[-1].end)
        return Span("", start, end, "map" if is_map else "list", "", tuple(children), flow)

    def _offset(self, mark: Any) -> int:
        return int(self.lines[mark.line] + mark.column)
