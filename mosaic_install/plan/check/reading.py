"""Files as the plan check compares them: sets of statements."""

import re
from collections.abc import Container, Iterable, Sequence

from mosaic_install.home.files import digest
from mosaic_install.home.items import REWORDED
from mosaic_install.text.encoding import decode
from mosaic_install.text.formats import Format
from mosaic_install.text.markdown import split
from mosaic_install.text.statements import HEADING, statements

Address = tuple[str, ...]
Said = tuple[Address, str]
"""A statement's address and its text."""

_MARKER = re.compile(rf" ?{re.escape(REWORDED)}(?: \[[0-9a-f ]*\])?")


class Reader:
    """Reads each text once. Old and new spellings of a name are read as one."""

    def __init__(self, respellings: Sequence[tuple[str, str]]) -> None:
        self._respellings = respellings[::-1]
        self._read: dict[tuple[bytes, Format], tuple[list[Said], str | None] | None] = {}

    def parses(self, data: bytes, form: Format) -> bool:
        return self._parsed(data, form) is not None

    def said(self, data: bytes, form: Format) -> list[Said]:
        """Nothing is said by a text that does not parse."""
        parsed = self._parsed(data, form)
        return parsed[0] if parsed else []

    def title(self, data: bytes, form: Format) -> str | None:
        parsed = self._parsed(data, form)
        return parsed[1] if parsed else None

    def untitled(self, data: bytes, form: Format, titles: Container[str | None]) -> list[Said]:
        """What a text says, less these titles. A title names a document, and is no place in it."""
        return [
            (address[1:] if address and address[0] in titles else address, text)
            for address, text in self.said(data, form)
            if address or text not in titles
        ]

    def text(self, data: bytes) -> str | None:
        text = decode(data)
        return None if text is None else _MARKER.sub("", self.respelled(text))

    def respelled(self, text: str) -> str:
        folded = text.casefold() if self._respellings else ""
        for index, (old, new) in enumerate(self._respellings):
            if old.casefold() in folded or new.casefold() in folded:  # a text has few of them
                earlier = (name for name, _ in self._respellings[index + 1 :])
                text = _as_old(text, old, new, [n for n in earlier if new in n and n != new])
                folded = text.casefold()
        return text

    def _parsed(self, data: bytes, form: Format) -> tuple[list[Said], str | None] | None:
        if (data, form) not in self._read:
            self._read[data, form] = self._parse(data, form)
        return self._read[data, form]

    def _parse(self, data: bytes, form: Format) -> tuple[list[Said], str | None] | None:
        text = self.text(data)
        if text is None:  # a binary file says one thing
            return [((), f"a binary file, {digest(data)}")], None
        found = statements(text, form)
        if found is None:
            return None
        title = None
        if form.kind == "markdown":
            first = next((each for each in found if each.opens.startswith(HEADING)), None)
            if first and _is_top_heading(text, first.line):
                title = first.text
        return [(each.address, each.text) for each in found], title


def _as_old(text: str, old: str, new: str, spared: Iterable[str]) -> str:
    """`spared` are longer names that were there before this one was new."""
    spellings = {name.casefold(): name for name in spared}
    longest_first = sorted((old, new, *spellings.values()), key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, longest_first)), re.IGNORECASE)
    return pattern.sub(lambda found: spellings.get(found[0].casefold(), old), text)


def _is_top_heading(text: str, line: int) -> bool:
    blocks = split("\n".join(text.split("\n", line + 2)[line : line + 2]))
    return bool(blocks) and blocks[0].level == 1


def containers(said: Iterable[Said]) -> set[Address]:
    """Every place that encloses any of these statements."""
    addresses = {address for address, _ in said}
    return {address[:end] for address in addresses for end in range(1, len(address) + 1)}


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))
