"""The statements of a JSON, TOML or YAML file, or of front matter."""

from bisect import bisect
from itertools import accumulate
from operator import attrgetter

from mosaic_install.text.data.identity import NAMELESS, comma_items, identity, item_address
from mosaic_install.text.data.reading import read_data
from mosaic_install.text.data.spans import Span
from mosaic_install.text.formats import Format
from mosaic_install.text.statements.statement import Statement
from mosaic_install.text.statements.values import (
    Address,
    Kind,
    comment_statements,
    value_statements,
)


def data_statements(text: str, form: Format) -> list[Statement] | None:
    document = read_data(text, form)
    if document is None:
        return None
    reader = _Reader(text, has_dotted_keys=form.name == "toml")
    reader.add_value(document.root, "", (), "entry")
    for comment in document.comments:
        reader.found += comment_statements(comment.text, reader.line_at(comment.start))
    return sorted(reader.found, key=attrgetter("line"))


class _Reader:
    def __init__(self, text: str, has_dotted_keys: bool) -> None:
        self.found: list[Statement] = []
        self.line_ends = list(accumulate(len(line) + 1 for line in text.split("\n")))
        self.has_dotted_keys = has_dotted_keys
        self.opened: set[Address] = set()
        self.last_items: dict[Address, Address] = {}  # of each list of TOML tables

    def line_at(self, offset: int) -> int:
        return bisect(self.line_ends, offset)

    def add_value(self, span: Span, prefix: str, address: Address, kind: Kind) -> None:
        if isinstance(span.data, str):
            line = self.line_at(span.start)
            self.found += value_statements(prefix, span.data, address, kind, line)
            return
        if span.marks:
            self.found.append(Statement(address, span.marks, kind, "", self.line_at(span.start)))
        add = self._add_item if isinstance(span.data, list) else self._add_entry
        for child in span.children:
            add(child, address, kind)

    def _add_entry(self, span: Span, address: Address, kind: Kind) -> None:
        if span.table:
            self._add_table(span)
            return
        key = span.key
        if self.has_dotted_keys:
            *outer, key = key.split(".")
            for name in outer:
                address = self._open_once(span, name, address, kind)
        if not isinstance(span.data, str):
            self.add_value(span, "", self._open(span, key, address, kind), kind)
        elif (items := comma_items(key, span.data)) is not None:
            address, line = self._open(span, key, address, kind), self.line_at(span.start)
            self.found += (Statement(address, f"- {item}", kind, "", line) for item in items)
        else:
            self.add_value(span, f"{key}: ", address, kind)

    def _add_item(self, span: Span, address: Address, kind: Kind) -> None:
        if isinstance(span.data, str):
            if span.data:
                self.add_value(span, "- ", address, kind)
        elif name := identity(address[-1] if address else "", span.data):
            self.found.append(Statement(address, f"- {name}", kind, name, self.line_at(span.start)))
            self.add_value(span, "", (*address, name), kind)
        else:  # items without a name share one address, where each of them may say the same
            self.add_value(span, "", (*address, NAMELESS), "code")

    def _add_table(self, span: Span) -> None:
        address: Address = ()
        for size, name in enumerate(span.table, 1):
            address = self._open_once(span, name, address, _kind_at(address))
            if size < len(span.table):
                address = self.last_items.get(address, address)
        if span.key.startswith("[["):
            self.last_items[address] = item_address(address, span.data)
            self._add_item(span, address, _kind_at(address))
        else:
            self.add_value(span, "", address, _kind_at(address))

    def _open(self, span: Span, key: str, address: Address, kind: Kind) -> Address:
        """A map or list is a statement too, so that an empty one counts."""
        self.found.append(Statement(address, f"{key}:", kind, key, self.line_at(span.start)))
        return (*address, key)

    def _open_once(self, span: Span, key: str, address: Address, kind: Kind) -> Address:
        """TOML names a table again for each one inside of it."""
        if (*address, key) not in self.opened:
            self.opened.add(self._open(span, key, address, kind))
        return (*address, key)


def _kind_at(address: Address) -> Kind:
    return "code" if NAMELESS in address else "entry"
