"""One view of every format that merges by key: its members, and where each is written."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from mosaic_install.text.data.reading import read_data, syntax
from mosaic_install.text.data.spans import Span
from mosaic_install.text.formats import Format
from mosaic_install.text.keys import Key, words_of
from mosaic_install.text.settings.dialects import DIALECTS
from mosaic_install.text.settings.entries import Entry
from mosaic_install.text.settings.reading import read_settings

Kind = Literal["value", "default", "list", "map", "section", "block"]
"""A `default` is commented out. A `section`, such as a TOML table, lasts until the next one."""

_QUOTED = r""""(?>[^"\\]|\\.)*+"|'[^']*+'"""
_TABLE_OPENING = re.compile(r"\[+\s*")
_KEYS = {
    "json": rf"{_QUOTED}|[\w$]+",
    "toml": rf"(?:{_QUOTED}|[\w.-]|[ \t]+(?=[\w.\"'-]))+",
    "yaml": rf"{_QUOTED}|[^\n]*?(?=[ \t]*(?::[\s,\]}}]|[,}}]|\n))",
}


class Stuck(Exception):
    """A step has no right result. The message is the cause, and follows the key's name."""


class Member(NamedTuple):
    kind: Kind
    key: Key
    """As written, less its quotes. The root and a list's items have none."""
    start: int
    end: int
    key_start: int = 0
    key_end: int = 0
    value: str = ""
    children: tuple["Member", ...] = ()
    commas: bool = False
    aliases: tuple[str, ...] = ()
    """Other names of a block: `server example.org` is also just a `server`."""

    @property
    def is_container(self) -> bool:
        return self.kind in ("map", "section", "block")

    def values(self) -> Iterator[str]:
        """All that is in force in it, whatever the keys."""
        if self.kind == "value":
            yield self.value
        for child in self.children:
            yield from child.values()


class Splice(NamedTuple):
    """`text` takes the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str = ""


class Index(NamedTuple):
    """The positions of a member's children, by the folded words of their names."""

    named: dict[Key, list[int]]
    starting: dict[Key, list[int]]
    """By each shorter start of a name with dots in it."""


class Outline:
    """`text` ends in a newline, or is empty."""

    def __init__(self, text: str, form: Format) -> None:
        self.text, self.form = text, form
        self.syntax = syntax(text, form).replace("front-matter", "yaml")
        self.dialect = DIALECTS.get(form.name)
        self.signs: tuple[str, ...] = ("//", "/*") if self.syntax == "json" else ("#",)
        self.takes_comments = True
        self._indexes: dict[int, Index] = {}
        if self.dialect and (settings := read_settings(text, form)):
            self.signs = self.dialect.comment_signs
            self.root = Member("map", (), 0, len(text), children=self._settings(settings, 0))
        elif not self.dialect and (document := read_data(text, form)):
            self.takes_comments = self.syntax != "json" or bool(document.comments)
            self.root = self._data(document.root, False, 0)
        else:
            raise Stuck(f"cannot be followed, since the file would not be valid {self.syntax}")

    def edited(self, text: str) -> "Outline":
        return Outline(text, self.form)

    def spliced(self, splices: Iterable[Splice]) -> "Outline":
        """The text with these splices made, but for any that overlaps an earlier one."""
        pieces: list[str] = []
        at = 0
        for splice in sorted(splices):
            if splice.start >= at:
                pieces += (self.text[at : splice.start], splice.text)
                at = splice.end
        return self.edited("".join(pieces) + self.text[at:]) if pieces else self

    def index(self, parent: Member) -> Index:
        if id(parent) not in self._indexes:
            index = self._indexes[id(parent)] = Index({}, {})
            for position, child in enumerate(parent.children):
                own = self.folded(child.key)
                for name in {own, *(self.folded((alias,)) for alias in child.aliases)}:
                    index.named.setdefault(name, []).append(position)
                for size in range(1, 0 if child.aliases else len(own)):
                    index.starting.setdefault(own[:size], []).append(position)
        return self._indexes[id(parent)]

    def folded(self, key: Key) -> Key:
        """A key's words, in one spelling for all that mean the same."""
        if not self.dialect or self.dialect.ignored_in_keys is None:
            return words_of(key)
        ignored = str.maketrans("", "", self.dialect.ignored_in_keys)
        return tuple(word.lower().translate(ignored) for word in words_of(key))

    def line_start(self, at: int) -> int:
        return self.text.rfind("\n", 0, at) + 1

    def line_end(self, at: int) -> int:
        """Just after the newline."""
        return self.text.find("\n", at) + 1 or len(self.text)

    def margin(self, member: Member) -> str:
        """For the first key of a YAML list's item, the dash counts as a space."""
        return re.sub(r"\S", " ", self.text[self.line_start(member.start) : member.start])

    def has_own_lines(self, member: Member) -> bool:
        before = self.text[self.line_start(member.start) : member.start]
        after = self.text[member.end : self.line_end(member.end)].lstrip(" \t,").strip()
        return not before.strip() and (not after or after.startswith(self.signs))

    def _data(self, span: Span, is_keyed: bool, depth: int) -> Member:
        """`depth` is how many parts of a TOML header the tables around it account for."""
        key: Key = ()
        start = end = span.start
        if is_keyed:
            if span.table and (opening := _TABLE_OPENING.match(self.text, start)):
                start = end = opening.end()
            if written := re.compile(_KEYS[self.syntax]).match(self.text, start):
                end = written.end()
            key = (span.key,)
            if self.syntax == "toml":
                from mosaic_install.text.data.read_toml import key_path

                key = span.table[depth:] or key_path(self.text[start:end])
        place = (key, span.start, span.end, start, end)
        if isinstance(span.data, str):
            # A YAML key with nothing after it is a map that has no members yet.
            is_open = self.syntax == "yaml" and not span.data
            return Member("map" if is_open else "value", *place, value=span.data)
        is_map = isinstance(span.data, dict)
        children = tuple(self._data(child, is_map, len(span.table)) for child in span.children)
        kind: Kind = "section" if span.table else "map" if is_map else "list"
        return Member(kind, *place, children=children, commas=span.commas)

    def _settings(self, parent: Entry, at: int) -> tuple[Member, ...]:
        members = []
        for entry in parent.children:
            text = entry.text
            start, end = at + len(text) - len(text.lstrip()), at + len(text.rstrip())
            if entry.encloses:
                children = self._settings(entry, at + len(entry.lines))
                members.append(self._header(entry, start, end)._replace(children=children))
            elif entry.has_value:
                members.append(self._setting(entry, start, end))
            at += len(text)
        return tuple(members)

    def _setting(self, entry: Entry, start: int, end: int) -> Member:
        assert self.dialect
        written = self.text[start:end]
        code = written[1:].lstrip() if entry.kind == "default" else written
        bare = code.removesuffix(entry.note).rstrip()
        found = re.fullmatch(self.dialect.setting, bare, re.DOTALL)
        name = found["key"].rstrip() if found else ""
        key_start = end - len(code) + (found.start("key") if found else 0)
        kind: Kind = "default" if entry.kind == "default" else "value"
        value = " ".join(entry.value.split())
        return Member(kind, (name,), start, end, key_start, key_start + len(name), value)

    def _header(self, entry: Entry, start: int, end: int) -> Member:
        line = entry.lines.strip().removesuffix(entry.note)
        name = re.sub(r"^(?:\[+|<)\s*|\s*(?:\]+|[>{:])?\s*$", "", line)
        key_start = start + line.index(name)
        place = (start, end, key_start, key_start + len(name))
        if entry.kind == "section" and self.syntax == "ssh":
            return Member("section", (entry.key,), *place, aliases=(name.split()[0],))
        if entry.kind == "section":  # git writes `remote.origin` as `[remote "origin"]`
            return Member("section", (re.sub(r' "(.*)"$', r".\1", name),), *place)
        aliases = (entry.name, *name.split()[:1])
        return Member("block", (" ".join(name.split()),), *place, aliases=aliases)
