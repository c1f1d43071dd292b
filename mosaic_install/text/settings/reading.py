"""Read a settings file as sections and blocks of settings, defaults and comments."""

import re
from functools import cache
from typing import Literal

from mosaic_install.remembering import remembered
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.formats import MAX_KEYED_SIZE, Format
from mosaic_install.text.settings.closers import (
    closing_lines,
    indent_width,
    statement_ends,
    string_ends,
)
from mosaic_install.text.settings.dialects import DIALECTS, QUOTED, Dialect
from mosaic_install.text.settings.entries import Entry

_MAX_DEPTH = 100
_LONGEST_LINE = 20_000
_REMEMBERED_LINES = 2**15
_ASSIGNMENT = re.compile(r"\s*+(?:\[.*\]\s*$|[\w.*: -]++=(?!=))")
_UNENDED_VALUE = re.compile(r"\s*+[\w.-]++\s*+=.*[^\s;]\s*+$")
"""Deeper lines below any other setting of a `.conf` file are settings too, as in a stanza."""


@remembered(8)  # the merge and its check read the same few texts
def read_settings(text: str, form: Format) -> Entry | None:
    """The file as one block without a header. None if it does not parse as `form`."""
    lines = split_lines(text)
    if len(text) > MAX_KEYED_SIZE or max(map(len, lines), default=0) > _LONGEST_LINE:
        return None
    if text.startswith(("<?xml", "<!DOCTYPE")):  # as some `.conf` files do
        return None
    try:
        return _Reader(lines, DIALECTS[form.name]).block(Entry("block", ""), depth=0)
    except ValueError:
        return None


@cache
def _grammar(dialect: Dialect) -> "_Grammar":
    return _Grammar(dialect)


class _Grammar:
    """What lines say by themselves. Versions of a file share most, so the answers are kept."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.assignment = re.compile(dialect.setting, re.DOTALL)
        self.default, self.section = re.compile(dialect.default), re.compile(dialect.section)
        self.opening, self.end = re.compile(dialect.block), re.compile(dialect.block_end)
        self.note_sign = re.compile(dialect.note)
        self.note = re.compile(f"{QUOTED}|({dialect.note})")
        self.ignored = str.maketrans("", "", dialect.ignored_in_keys or "")
        self.whole_line = remembered(_REMEMBERED_LINES)(self._whole_line)
        self.parsed = remembered(_REMEMBERED_LINES)(self._parsed)

    def _whole_line(self, line: str) -> Entry | None:
        """A comment or a header. None for a setting, which may go on below."""
        bare = line.strip()
        if not bare or bare.startswith(self.dialect.comment_signs):
            if self.default.fullmatch(bare, 1) and not self.section.fullmatch(bare[1:].strip()):
                return self._parsed("default", line)
            return Entry("comment", line)
        code, note = self.without_notes(bare)
        if self.section.fullmatch(bare):
            return Entry("section", line, _spaced(code), note=note)
        if self.opening.fullmatch(code):
            return Entry("block", line, _spaced(code.removesuffix("{")), note=note)
        return None

    def _parsed(self, kind: Literal["setting", "default"], lines: str) -> Entry:
        written = lines.strip()[1:].strip() if kind == "default" else lines.strip()
        code, note = self.without_notes(written)
        match = self.assignment.fullmatch(code)
        if not match:
            raise ValueError(f"not a setting: {code}")
        key, value = _spaced(match["key"]), match["value"].strip()
        if self.dialect.ignored_in_keys is not None:
            key = key.lower().translate(self.ignored)
        if "semicolon" in self.dialect.continues:
            value = value.removesuffix(";").rstrip()
            if kind == "setting" and ";" in re.sub(rf"{QUOTED}|(?<!\$)\{{.*", "", value):
                raise ValueError("two directives share a line")
        return Entry(kind, lines, key, value, note)

    def without_notes(self, written: str) -> tuple[str, str]:
        """The text of a setting, and that of the comments in and after it."""
        code, notes = [], []
        for line in written.split("\n"):
            start = None
            if self.note_sign.search(line):  # far quicker than to step over quotes
                start = next((hit.start() for hit in self.note.finditer(line) if hit[1]), None)
            code.append(line[:start].rstrip())
            if start is not None:
                notes.append(line[start:].strip())
        return "\n".join(code), " ".join(notes)


class _Reader:
    def __init__(self, lines: list[str], dialect: Dialect) -> None:
        self.lines, self.dialect, self.grammar = lines, dialect, _grammar(dialect)
        self.at = 0
        self.continues = dialect.continues
        self.ends = self._ends_of_values()

    def _ends_of_values(self) -> dict[int, int]:
        """For a line that opens a value, the one that closes it."""
        has_closers = "closer" in self.continues
        has_semicolons = not {"semicolon", "semicolon, if used"}.isdisjoint(self.continues)
        if not (has_closers or has_semicolons):
            return {}
        code = list(map(self._code_in_force, self.lines))
        strings = string_ends(code)
        statements = statement_ends(code, strings) if has_semicolons else {}
        return strings | statements | (closing_lines(code) if has_closers else {})

    def block(self, header: Entry, depth: int) -> Entry:
        """The header with what follows it, down to its end or the file's."""
        if depth > _MAX_DEPTH:
            raise ValueError("nested too deeply")
        entries = []
        closing = ""
        while self.at < len(self.lines) and not closing:
            line = self.lines[self.at]
            self.at += 1
            if self.grammar.end.fullmatch(line.strip()):
                closing = line
            else:
                entries.append(self._entry(line, depth))
        if bool(closing) != bool(depth):
            raise ValueError("the blocks' beginnings and ends do not match")
        return header._replace(children=_in_sections(entries), closing=closing)

    def _entry(self, line: str, depth: int) -> Entry:
        entry = self.grammar.whole_line(line)
        if entry is None:
            return self.grammar.parsed("setting", self._continued(line))
        if entry.kind == "block":
            return self.block(entry, depth + 1)
        if entry.kind == "section" and "bracket" in self.continues and line.lstrip()[0] == "[":
            self.continues = DIALECTS["ini"].continues  # this `.conf` is an INI file
        return entry

    def _continued(self, first: str) -> str:
        """A setting's first line, with those that carry it on."""
        start = self.at - 1
        ways = self.continues
        if start in self.ends and self._ends_value(self.lines[self.ends[start]], first):
            self.at = self.ends[start] + 1
        elif "bracket" in ways and ("(" in first or "[" in first):
            self._close_brackets(first)
        if "quote" in ways:
            self._close_quote(first)
        if "semicolon" in ways:
            while not self._code(self.lines[self.at - 1]).endswith((";", "}")):
                self._take_line()
        while "backslash" in ways and self._ends_in_backslash():
            self.at += 1
        if "indent" in ways or ("indent after =" in ways and _UNENDED_VALUE.match(first)):
            self._take_indented(first)
        return "".join(self.lines[start : self.at])

    def _ends_value(self, line: str, first: str) -> bool:
        """A block's end does not, nor another setting, such as a password that has a bracket."""
        is_sibling = indent_width(line) <= indent_width(first) and is_assignment(line)
        return not (is_sibling or self.grammar.end.fullmatch(line.strip()))

    def _code(self, line: str) -> str:
        return self.grammar.without_notes(line)[0].rstrip()

    def _code_in_force(self, line: str) -> str:
        return "" if line.lstrip().startswith(self.dialect.comment_signs) else self._code(line)

    def _take_line(self) -> str:
        if self.at == len(self.lines):
            raise ValueError("the last setting does not end")
        self.at += 1
        return self.lines[self.at - 1]

    def _close_quote(self, first: str) -> None:
        value = first.partition("=")[2].lstrip()
        if value.startswith(('"', "'", "`")):
            closer = re.compile(rf"(?>[^{value[0]}\\]|\\.)*+{value[0]}")
            line = value[1:]
            while not closer.match(line) and not (value[0] == "'" and "'" in line):
                line = self._take_line()

    def _close_brackets(self, line: str) -> None:
        depth = 0
        while True:
            code = re.sub(QUOTED, "", self._code_in_force(line)).rstrip()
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
        return not (may_be_folder and is_assignment(self.lines[self.at]))

    def _take_indented(self, first: str) -> None:
        """Deeper lines carry a value on. Samba and git ignore depth, so a `key =` starts anew."""
        is_list = first.rstrip().endswith(("=", ":"))
        for index in range(self.at, len(self.lines)):
            line = self.lines[index]
            if not line.strip() or line.lstrip().startswith(self.dialect.comment_signs):
                continue
            is_deeper = indent_width(line) > indent_width(first)
            if not is_deeper or (not is_list and is_assignment(line)) or self._bounds_a_block(line):
                return
            self.at = index + 1

    def _bounds_a_block(self, line: str) -> bool:
        code = self._code(line).strip()
        return bool(self.grammar.opening.fullmatch(code) or self.grammar.end.fullmatch(code))


def _spaced(text: str) -> str:
    return " ".join(text.split())


def is_assignment(line: str) -> bool:
    """Whether it starts as `key = value` does. A `[header]` counts too."""
    return bool(_ASSIGNMENT.match(line))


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
