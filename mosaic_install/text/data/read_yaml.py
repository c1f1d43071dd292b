"""Read YAML from its parser's events, so that no tag runs and no alias expands."""

import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import yaml

from mosaic_install.text.data.spans import MAX_DEPTH, Comment, Document, Span, container, string

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_COMMENT = re.compile(r"#(?<!\S#).*")  # a pattern that starts with a plain sign is found fast
_COMMENT_LINE = re.compile(r"\n( +)#.*")


def read(text: str) -> Document:
    documents, comments = _parsed(text)
    if len(documents) > 1:
        root = _stream(text, documents)
        return Document(root.data, root, comments, is_stream=True)
    root = documents[0][1] if documents else Span("", 0, 0, {})
    return Document(root.data, root, comments)


def read_stream(text: str) -> Span:
    """The list of a text's documents, however few. Each starts at its `---`, if it has one."""
    return _stream(text, _parsed(text)[0])


def ends_in_a_block(text: str) -> bool:
    """Whether its last value is written with `|` or `>`."""
    try:
        *_, last = (e for e in yaml.parse(text, _LOADER) if isinstance(e, yaml.ScalarEvent))
    except (yaml.YAMLError, ValueError):
        return False
    return last.style in ("|", ">")


def _stream(text: str, documents: list[tuple[int, Span]]) -> Span:
    children = [
        root._replace(start=start, end=root.end if root.data else start + len("---"))
        for start, root in documents
    ]
    if not children:
        return Span("", 0, 0, [])
    return container(children[0].start, children[-1].end, children, is_map=False, commas=False)


def _parsed(text: str) -> tuple[list[tuple[int, Span]], tuple[Comment, ...]]:
    """Where each document starts, with its value; and the comments."""
    # To the parser, any byte of a code page and any rare line break is just a letter.
    plain = text.encode("utf-8", "replace").decode()
    for line_break in "\r\x85\u2028\u2029":
        plain = plain.replace(line_break, "?")
    try:
        reader = _Reader(plain, text)
        return reader.documents(), reader.comments()
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error


class _Reader:
    def __init__(self, plain: str, text: str) -> None:
        self.plain, self.text = plain, text
        self.next_event: Callable[[], Any] = _LOADER(plain).get_event
        self.lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.anchors: set[str] = set()
        self.with_hashes: list[tuple[int, int]] = []  # scalars that hold what looks like a comment

    def documents(self) -> list[tuple[int, Span]]:
        found = []
        for event in iter(self.next_event, None):
            if isinstance(event, yaml.DocumentStartEvent):
                self.anchors.clear()
                found.append((self._offset(event.start_mark), self._value(self.next_event(), 0)))
        return found

    def comments(self) -> tuple[Comment, ...]:
        found: list[Comment] = []
        at = 0
        for start, end in (*self.with_hashes, (len(self.text), 0)):
            found += (Comment(m.start(), m[0]) for m in _COMMENT.finditer(self.text, at, start))
            at = end
        return tuple(found)

    def _value(self, event: Any, depth: int, key: str = "", start: int | None = None) -> Span:
        """The value that an event opens. As an entry, it has the `start` of its key or dash."""
        first, last, lines = event.start_mark, event.end_mark, self.lines
        at, end = lines[first.line] + first.column, lines[last.line] + last.column
        start = at if start is None else start
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise ValueError(f"no anchor is named {event.anchor}")
            return Span(key, start, end, "*" + event.anchor)
        marks = self._marks(event) if event.anchor or event.tag else ""
        if isinstance(event, yaml.ScalarEvent):
            end, value = self._scalar(event, at, end)
            return Span(key, start, end, f"{marks} {value}" if marks else value)
        if depth > MAX_DEPTH:
            raise ValueError("nested too deeply")
        found = self._collection(event, key, start, depth)
        if marks and isinstance(found.data, dict):
            found.data["!"] = marks
        elif marks and isinstance(found.data, list):
            found.data.append(marks)
        return found._replace(marks=marks) if marks else found

    def _marks(self, event: Any) -> str:
        """The anchor and the tag, which are part of a value."""
        if not event.anchor:
            return event.tag or ""
        if event.anchor in self.anchors:
            raise ValueError(f"two anchors are named {event.anchor}")
        self.anchors.add(event.anchor)
        return f"&{event.anchor} {event.tag or ''}".rstrip()

    def _scalar(self, event: Any, start: int, end: int) -> tuple[int, str]:
        """Where it ends, less any white space, and its value."""
        written = self.text[start:end].rstrip()
        if "#" in written:
            # A long string's first line has only its sign, and may end in a comment.
            skipped = len(written.partition("\n")[0]) if event.style in ("|", ">") else 0
            self.with_hashes.append((start + skipped, end))
        value = event.value
        if "?" in value and not self.plain.startswith(written, start):
            value = written  # the parser saw stand-ins for some of its characters
        return start + len(written), string(value) if event.style else value

    def _collection(self, opening: Any, key: str, start: int, depth: int) -> Span:
        is_map, flow = isinstance(opening, yaml.MappingStartEvent), bool(opening.flow_style)
        children = []
        while not isinstance(event := self.next_event(), yaml.CollectionEndEvent):
            at = self._offset(event.start_mark)
            if is_map:
                name = self._key(event, depth)
                children.append(self._value(self.next_event(), depth + 1, name, at))
            else:
                dash = at if flow else self._dash_before(at)
                children.append(self._value(event, depth + 1, "", dash))
        end = self._offset(event.end_mark) if flow else self._block_end(start, children)
        return container(start, end, children, is_map, flow, key)

    def _block_end(self, start: int, children: list[Span]) -> int:
        """The comments right below its last entry belong to it, if they are indented as that is."""
        end = self.text.index("\n", children[-1].end)
        while remark := _COMMENT_LINE.match(self.text, end):
            if not self._column(start) < self._column(children[0].start) <= len(remark[1]):
                break
            end = remark.end()
        return end

    def _column(self, at: int) -> int:
        return at - self.text.rfind("\n", 0, at) - 1

    def _key(self, event: Any, depth: int) -> str:
        if isinstance(event, yaml.ScalarEvent) and not event.style and not event.anchor:
            return str(event.value)
        return str(self._value(event, depth + 1).data).strip('"')

    def _dash_before(self, at: int) -> int:
        """Where an item starts. A comment between its dash and its value may hold dashes too."""
        while True:
            at = self.text.rindex("-", 0, at)
            if not _COMMENT.search(self.text, self.text.rfind("\n", 0, at) + 1, at):
                return at

    def _offset(self, mark: Any) -> int:
        offset: int = self.lines[mark.line] + mark.column
        return offset
