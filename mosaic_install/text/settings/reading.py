"""Read a settings file as sections and blocks of settings, defaults and comments."""

import re
from functools import lru_cache
from typing import Literal

from mosaic_install.text.encoding import split_lines
from mosaic_install.text.formats import MAX_KEYED_SIZE, Format
from mosaic_install.text.settings.dialects import DIALECTS, Dialect
from mosaic_install.text.settings.entries import Entry

_MAX_DEPTH = 100
_LONGEST_LINE = 20_000
_QUOTED = r""""(?:[^"\\]|\\.)*+"?|(?<!\w)'[^']*+'"""
_ASSIGNMENT = re.compile(r"\s*(?:\[.*\]\s*$|[\w.*: -]+=(?!=))")


@lru_cache(maxsize=8)  # the merge and its check read the same few texts
def read_settings(text: str, form: Format) -> Entry | None:
    """The file as one block without a header. None if it does not parse as `form`."""
    lines = split_lines(text)
    if len(text) > MAX_KEYED_SIZE or any(len(line) > _LONGEST_LINE for line in lines):
        return None
    if text.startswith(("<?xml", "<!DOCTYPE")):  # as some `.conf` files do
        return None
    try:
        return _Reader(lines, DIALECTS[form.name]).block(Entry("block", ""), depth=0)
    except ValueError:
        return None


class _Reader:
    def __init__(self, lines: list[str], dialect: Dialect) -> None:
        self.lines, self.dialect = lines, dialect
        self.at = 0
        self.continues = dialect.continues
        self.setting = re.compile(dialect.setting, re.DOTALL)
        self.default, self.section = re.compile(dialect.default), re.compile(dialect.section)
        self.opening, self.end = re.compile(dialect.block), re.compile(dialect.block_end)
        self.note = re.compile(f"{_QUOTED}|({dialect.note})")
        self.ignored = str.maketrans("", "", dialect.ignored_in_keys or "")

    def block(self, header: Entry, depth: int) -> Entry:
        """The header with what follows it, down to its end or the file's."""
        if depth > _MAX_DEPTH:
            raise ValueError("nested too deeply")
        entries = []
        closing = ""
        while self.at < len(self.lines) and not closing:
            line = self.lines[self.at]
            self.at += 1
            if self.end.fullmatch(line.strip()):
                closing = line
            else:
                entries.append(self._entry(line, depth))
        if bool(closing) != bool(depth):
            raise ValueError("the blocks' beginnings and ends do not match")
        return header._replace(children=_in_sections(entries), closing=closing)

    def _entry(self, line: str, depth: int) -> Entry:
        bare = line.strip()
        if not bare or bare.startswith(self.dialect.comment_signs):
            return self._comment(line, bare)
        if self.section.fullmatch(bare):
            if bare.startswith("[") and "bracket" in self.continues:
                self.continues = DIALECTS["ini"].continues  # this `.conf` is an INI file
            name, note = self._without_notes(bare)
            return Entry("section", line, _spaced(name), note=note)
        code, note = self._without_notes(bare)
        if self.opening.fullmatch(code):
            header = Entry("block", line, _spaced(code.removesuffix("{")), note=note)
            return self.block(header, depth + 1)
        lines = self._continued(line)
        return self._parsed("setting", lines, lines.strip())

    def _comment(self, line: str, bare: str) -> Entry:
        if self.default.fullmatch(bare, 1) and not self.section.fullmatch(bare[1:].strip()):
            return self._parsed("default", line, bare[1:].strip())
        return Entry("comment", line)

    def _parsed(self, kind: Literal["setting", "default"], lines: str, written: str) -> Entry:
        code, note = self._without_notes(written)
        match = self.setting.fullmatch(code)
        if not match:
            raise ValueError(f"not a setting: {code}")
        key, value = _spaced(match["key"]), match["value"].strip()
        if self.dialect.ignored_in_keys is not None:
            key = key.lower().translate(self.ignored)
        if "semicolon" in self.continues:
            value = value.removesuffix(";").rstrip()
            if kind == "setting" and ";" in re.sub(rf"{_QUOTED}|(?<!\$)\{{.*", "", value):
                raise ValueError("two directives share a line")
        return Entry(kind, lines, key, value, note)

    def _without_notes(self, written: str) -> tuple[str, str]:
        """The text of a setting, and that of the comments in and after it."""
        code, notes = [], []
        for line in written.split("\n"):
            start = next((found.start() for found in self.note.finditer(line) if found[1]), None)
            code.append(line[:start].rstrip())
            if start is not None:
                notes.append(line[start:].strip())
        return "\n".join(code), " ".join(notes)

    def _continued(self, first: str) -> str:
        """A setting's first line, with those that carry it on."""
        start = self.at - 1
        ways = self.continues
        if "quote" in ways:
            self._close_quote(first)
        if "semicolon" in ways:
            while not self._without_notes(self.lines[self.at - 1])[0].rstrip().endswith((";", "}")):
                self._take_line()
        if "bracket" in ways:
            self._close_brackets(first)
        while "backslash" in ways and self._ends_in_backslash():
            self.at += 1
        if "indent" in ways:
            self._take_indented(first)
        return "".join(self.lines[start : self.at])

    def _take_line(self) -> str:
        if self.at == len(self.lines):
            raise ValueError("the last setting does not end")
        self.at += 1
        return self.lines[self.at - 1]

    def _close_quote(self, first: str) -> None:
        value = first.partition("=")[2].lstrip()
        if value.startswith(('"', "'", "`")):
            closer = re.compile(rf"(?:[^{value[0]}\\]|\\.)*+{value[0]}")
            line = value[1:]
            while not closer.match(line) and not (value[0] == "'" and "'" in line):
                line = self._take_line()

    def _close_brackets(self, line: str) -> None:
        depth = 0
        while True:
            is_comment = line.lstrip().startswith(self.dialect.comment_signs)
            code = "" if is_comment else re.sub(_QUOTED, "", self._without_notes(line)[0]).rstrip()
            if not depth and not re.search(r"=\s*[(\[]", code):
                return
            depth += code.count("(") + code.count("[") - code.count(")") - code.count("]")
            if depth <= 0:
                return
            line = self._take_line()

    def _ends_in_backslash(self) -> bool:
        line = self.lines[self.at - 1].rstrip("\n")
        if self.at == len(self.lines) or (len(line) - len(line.rstrip("\\"))) % 2 == 0:
            return False
        # In an INI file, it may only be the end of a Windows folder.
        may_be_folder = "indent" in self.continues and not line.endswith(" \\")
        return not (may_be_folder and _ASSIGNMENT.match(self.lines[self.at]))

    def _take_indented(self, first: str) -> None:
        """Deeper lines carry a value on. Samba and git ignore depth, so a `key =` starts anew."""
        is_list = first.rstrip().endswith(("=", ":"))
        for index in range(self.at, len(self.lines)):
            line = self.lines[index]
            if not line.strip() or line.lstrip().startswith(self.dialect.comment_signs):
                continue
            is_deeper = indent_width(line) > indent_width(first)
            if not is_deeper or (not is_list and _ASSIGNMENT.match(line)):
                return
            self.at = index + 1


def _spaced(text: str) -> str:
    return " ".join(text.split())


def indent_width(line: str) -> int:
    return len(line) - len(line.lstrip())


def _in_sections(entries: list[Entry]) -> tuple[Entry, ...]:
    """Put each section's entries under its header. The comment above a header stays beside it."""
    headers = [index for index, entry in enumerate(entries) if entry.kind == "section"]
    if not headers:
        return tuple(entries)
    found = entries[: headers[0]]
    for start, following in zip(headers, [*headers[1:], None], strict=True):
        end = len(entries) if following is None else _start_of_preface(entries, following)
        found.append(entries[start]._replace(children=tuple(entries[start + 1 : end])))
        found += entries[end:following]
    return tuple(found)


def _start_of_preface(entries: list[Entry], header: int) -> int:
    """Where the comment that touches a header begins, with one blank line above it."""
    start = header
    while entries[start - 1].kind == "comment" and entries[start - 1].lines.strip():
        start -= 1
    return start - 1 if entries[start - 1].kind == "comment" else start
