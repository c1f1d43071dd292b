"""Read TOML as it is written: the keys at the top, then each table with the keys under it."""

import re
import tomllib
from typing import Any

from mosaic_install.remembering import remembered_pieces
from mosaic_install.text.data import brackets
from mosaic_install.text.data.spans import Data, Document, Span, comments_in, string

_STRING = r""""(?>[^"\\\n]++|\\.)*+"|'[^'\n]*+'"""
_LONG_STRING = r'"{3}(?>[^"\\]++|\\[\s\S]|"(?!""))*+"{3,5}' + r"|'{3}[\s\S]*?'{3,5}"
_NAME = rf"(?>{_STRING}|[\w. \t-]++)++"
_LAST_REMARKS = re.compile(r"(?>\n[ \t]*#.*)++(?=\n[ \t]*(?:\n|\Z))")
"""Comments right below a table's last key, and above a blank line, belong to that table."""


def read(text: str) -> Document:
    data, extensions = _load(text)
    comments = comments_in(text, f"{_LONG_STRING}|{_STRING}", "#.*")
    return Document(data, _outline(text), comments, extensions)


def _load(text: str) -> tuple[Data, int]:
    """The data, and 1 if it takes TOML 1.1, which Python's own reader refuses."""
    try:
        return _data(tomllib.loads(text)), 0
    except tomllib.TOMLDecodeError:
        import tomli

        return _data(tomli.loads(text)), 1


def _data(value: Any) -> Data:
    if isinstance(value, dict):
        return {key: _data(child) for key, child in value.items()}
    if isinstance(value, list):
        return [_data(child) for child in value]
    return string(value) if isinstance(value, str) else str(value).lower()


def _outline(text: str) -> Span:
    grammar = brackets.Grammar(
        filler=r"(?>\s++|#.*+)*+",
        key=rf"({_NAME})=",
        scalar=rf"{_LONG_STRING}|{_STRING}|[\w.:+-]+(?: \d[\w.:+-]+)?",
        read_key=lambda written: ".".join(key_path(written)),
        read_scalar=_scalar,
    )
    header = re.compile(rf"(\[\[?)({_NAME})(\]\]?)")
    top: list[Span] = []
    tables: list[tuple[Span, list[Span]]] = []
    entries = top
    at = grammar.skip(text, 0)
    while at < len(text):
        if match := header.match(text, at):
            path, entries = key_path(match[2]), []
            name = match[1] + ".".join(path) + match[3]
            tables.append((Span(name, at, match.end(), {}, table=path), entries))
            at = grammar.skip(text, match.end())
        else:
            entries.append(brackets.entry(text, at, grammar))
            at = grammar.skip(text, entries[-1].end)
    children = top + _nested(text, tables)
    return _holding(text, Span("", children[0].start if children else 0, 0, {}), children)


def _nested(text: str, tables: list[tuple[Span, list[Span]]]) -> list[Span]:
    """The tables, with those that belong to an `[[item]]` inside of it."""
    found: list[tuple[Span, list[Span], list[tuple[Span, list[Span]]]]] = []
    item: tuple[str, ...] = ()
    for header, entries in tables:
        if item and header.table[: len(item)] == item != header.table:
            found[-1][2].append((header, entries))
        else:
            found.append((header, entries, []))
            item = header.table if header.key.startswith("[[") else ()
    return [_holding(text, head, entries + _nested(text, inner)) for head, entries, inner in found]


def _holding(text: str, header: Span, children: list[Span]) -> Span:
    last = children[-1].end if children else header.end
    end = text.index("\n", last) if last else 0
    if header.table and (remarks := _LAST_REMARKS.match(text, end)):
        end = remarks.end()
    data = {child.key: child.data for child in children}
    return header._replace(end=end, data=data, children=tuple(children))


@remembered_pieces  # tables repeat their keys, and versions repeat all
def key_path(written: str) -> tuple[str, ...]:
    return tuple(part.strip("\"'") for part in re.findall(rf"{_STRING}|[\w-]+", written))


def _scalar(written: str) -> str:
    if written[0] not in "\"'":
        return written
    if "\\" in written or written.startswith(('"""', "'''")):
        data, _ = _load(f"value = {written}")
        assert isinstance(data, dict)
        return str(data["value"])
    return string(written[1:-1])
