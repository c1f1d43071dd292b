"""Find the keys that a data file shows in its comments, such as `# retries = 3`."""

import re
from bisect import bisect

from mosaic_install.text.data.identity import Address, item_address
from mosaic_install.text.data.spans import Document, Span

_COMMENTED_KEY = re.compile(r"""(?:#+|//) ?( *)"?([\w-]+)"?(?: *=|:(?!\S))""")


def commented_keys(text: str, document: Document) -> set[Address]:
    """The key path that each would have without its comment sign."""
    found = set()
    for start, comment in document.comments:
        match = _COMMENTED_KEY.match(comment)
        margin = text[text.rfind("\n", 0, start) + 1 : start] if match else ""
        if match and not margin.strip():
            column = len(margin) + len(match[1])
            found.add((*_address_at(text, document.root, start, column), match[2]))
    return found


def _address_at(text: str, span: Span, offset: int, column: int) -> Address:
    address: Address = ()
    while index := bisect(span.children, offset, key=lambda child: child.start):
        parent, span = span, span.children[index - 1]
        if span.commas:
            encloses = offset < span.end
        else:
            encloses = bool(span.table) or span.start - text.rfind("\n", 0, span.start) <= column
        if not encloses or (isinstance(span.data, str) and span.data):
            break
        if isinstance(parent.data, list):
            address = item_address(address, span.data)
        elif span.key.startswith("[[") and span.table:
            address = item_address(span.table, span.data)
        else:
            address = span.table or (*address, span.key)
    return address
