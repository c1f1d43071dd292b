"""The statements of data files, settings files and XML. Readers are imported when needed."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from mosaic_install.text.data.identity import NAMELESS, Address, comma_items, identity
from mosaic_install.text.formats import XML, Format
from mosaic_install.text.statements.lines import line_statements
from mosaic_install.text.statements.statement import Statement

if TYPE_CHECKING:
    from mosaic_install.text.data.spans import Data
    from mosaic_install.text.settings.entries import Entry

_PART_END = re.compile(r"\n|(?<=[.!?]) +")


def keyed_statements(text: str, form: Format) -> list[Statement] | None:
    """None if the text does not parse as `form`."""
    if form == XML:
        return _of_xml(text)
    if form.kind == "settings":
        from mosaic_install.text.settings.reading import read_settings

        root = read_settings(text, form)
        return None if root is None else list(_of_settings(root))
    from mosaic_install.text.data.reading import read_data

    document = read_data(text, form)
    if document is None:
        return None
    found: list[Statement] = []
    _add_contents(found, document.data, ())
    for comment in document.comments:
        for line in comment.text.split("\n"):
            found += _of_comment(line, ())
    return found


def _add_contents(found: list[Statement], data: "Data", address: Address) -> None:
    """Add what a value holds. A map or list is a statement too, so that an empty one counts."""
    # Items without a name share one address, where each of them may say the same.
    kind: Literal["entry", "code"] = "code" if NAMELESS in address else "entry"
    if isinstance(data, str):
        found += _of_text("", data, address, kind)
    elif isinstance(data, dict):
        for key, value in data.items():
            items = comma_items(key, value) if isinstance(value, str) else None
            if items is None and isinstance(value, str):
                found += _of_text(f"{key}: ", value, address, kind)
            else:
                found.append(Statement(address, f"{key}:", kind, key))
                _add_contents(found, value if items is None else [*items], (*address, key))
    else:
        for item in data:
            if isinstance(item, str):
                found += _of_text("- ", item, address, kind) if item else []
                continue
            name = identity(address[-1] if address else "", item)
            if name:
                found.append(Statement(address, f"- {name}", kind, name))
            _add_contents(found, item, (*address, name or NAMELESS))


def _of_text(
    prefix: str, value: str, address: Address, kind: Literal["entry", "code"]
) -> list[Statement]:
    """One statement for a value, or for each line and sentence of a long one."""
    parts = [part.strip() for part in _PART_END.split(value) if part.strip()]
    if len(parts) < 2:
        return [Statement(address, prefix + value.strip("\n"), kind)]
    return [Statement(address, prefix + part, "code") for part in parts]


def _of_comment(line: str, address: Address) -> list[Statement]:
    """A comment's words, whatever its sign. A rule of dashes says nothing."""
    words = " ".join(line.strip().strip("#;/*!").split())
    return [Statement(address, f"#: {words}", "code")] if any(map(str.isalnum, words)) else []


def _of_settings(root: "Entry") -> Iterator[Statement]:
    from mosaic_install.text.settings.entries import walk

    for address, entry in walk(root):
        if entry.encloses:
            yield Statement(address, entry.name, opens=entry.name)
        elif entry.kind == "comment":
            yield from _of_comment(entry.lines, ())
        elif entry.kind == "default":
            yield Statement(address, f"#{entry.key}", "code")
        else:
            lines = (" ".join(line.rstrip("\\,").split()) for line in entry.value.split("\n"))
            value = "\n".join(lines) if "\n" in entry.value else " ".join(entry.value.split())
            yield from _of_text(f"{entry.key} = ", value, address, "entry")
        if entry.note and entry.kind != "default":
            for comment in _of_comment(entry.note, address):
                yield comment._replace(text=f"{entry.key} {comment.text}")


def _of_xml(text: str) -> list[Statement] | None:
    """Its lines. Those inside a comment have an address of their own."""
    from xml.parsers import expat

    try:
        expat.ParserCreate("utf-8").Parse(text.encode("utf-8", "replace"), True)
    except expat.ExpatError:
        return None
    commented: set[int] = set()
    line = at = 0
    for comment in re.finditer(r"<!\[CDATA\[.*?\]\]>|(<!--.*?-->)", text, re.DOTALL):
        line, at = line + text.count("\n", at, comment.start()), comment.start()
        if comment[1]:
            commented.update(range(line + 1, line + comment[1].count("\n")))
    return [
        statement._replace(address=("<!--",)) if statement.line in commented else statement
        for statement in line_statements(text)
    ]
