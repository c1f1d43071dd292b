"""Where each mark stands in a shell script: in which quotes, expansions or here-document."""

import re
from typing import Literal, NamedTuple

Kind = Literal[
    "word",
    "single",
    "double",
    "dollar-single",
    "comment",
    "document",
    "quoted-document",
    "backticks",
    "parameter",
    "arithmetic",
    "name",
]
"""`parameter` is inside a quoted `${…}`. `name` follows a `$` or `\\`, or names a delimiter."""


class Place(NamedTuple):
    kind: Kind
    starts_word: bool = False
    delimiter: str = ""
    strips_tabs: bool = False


_DELIMITER = re.compile(r"""<<(-?)[ \t]*((?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()'"\\])+)""")
_RUNS_NEXT_WORD = re.compile(r"(?:\b(?:ba|da|z|k)?sh(?: +-\w+)* +-\w*c|\beval|\btrap) +$")
_SINGLE = re.compile(r"'([^']*)'?")
_DOLLAR_SINGLE = re.compile(r"\$'(?>[^'\\]|\\.)*+'?", re.DOTALL)
_BACKTICKS = re.compile(r"`((?>[^`\\]|\\.)*+)`?", re.DOTALL)
_LINE = re.compile(r".*")
_CASE = re.compile(r"case\s+\S+\s+in\b|esac\b")
_BREAKS = " \t\r\n;&|()<>"


def places(script: str, marks: re.Pattern[str]) -> dict[str, tuple[Place, ...]]:
    """By mark, from the inside out. There are several where the shell reads a text twice."""
    scanner = _Scanner(script, marks)
    scanner.commands()
    return scanner.found


class _Scanner:
    def __init__(self, text: str, marks: re.Pattern[str]) -> None:
        self.text, self.marks = text, marks
        self.at = 0
        self.found: dict[str, tuple[Place, ...]] = {}
        self.documents: list[Place] = []  # those that start on the next line

    def commands(self, closer: str = "") -> None:
        """Unquoted text, up to and with its `closer`."""
        cases = 0  # in one of these, a bracket ends a pattern
        while self.at < len(self.text):
            character = self.text[self.at]
            is_first = self.at == 0 or self.text[self.at - 1] in _BREAKS
            if character == closer and not cases:
                self.at += 1
                return
            if is_first and closer == ")" and (word := _CASE.match(self.text, self.at)):
                cases = max(0, cases - 1) if word[0] == "esac" else cases + 1
            if not (self._quotes() or (closer != "}" and self._syntax(is_first))):
                self._step(Place("word", is_first), is_quoted=False)

    def _syntax(self, is_first: bool) -> bool:
        if is_first and self.text[self.at] == "#":
            self._take(_LINE, Place("comment"))
        elif self._skip("(("):
            self._arithmetic()
        elif self._skip("("):
            self.commands(")")
        elif self._skip("\n"):
            while self.documents:
                self._document(self.documents.pop(0))
        elif self._skip("<<<"):
            pass
        elif opening := self._take(_DELIMITER, Place("name")):
            delimiter = re.sub(r"""['"\\]""", "", opening[2])
            kind: Kind = "document" if delimiter == opening[2] else "quoted-document"
            self.documents.append(Place(kind, False, delimiter, bool(opening[1])))
        else:
            return False
        return True

    def _quotes(self) -> bool:
        start = self.at
        if self._take(_DOLLAR_SINGLE, Place("dollar-single")):
            return True
        if single := self._take(_SINGLE, Place("single")):
            inside = single[1]
        elif self._skip('"'):
            self._quoted(Place("double"), '"')
            inside = re.sub(r'\\([\\$`"])', r"\1", self.text[start + 1 : self.at - 1])
        else:
            return False
        if _RUNS_NEXT_WORD.search(self.text, max(0, start - 40), start):
            self._read_again(inside)
        return True

    def _quoted(self, place: Place, closer: str) -> None:
        while self.at < len(self.text) and not (closer and self._skip(closer)):
            if place.kind == "parameter" and self._skip('"'):
                self._quoted(place, '"')
            else:
                self._step(place, is_quoted=True)

    def _step(self, place: Place, is_quoted: bool) -> None:
        """Past one mark, one expansion or one character."""
        if self._take(self.marks, place):
            return
        if self._skip("$(("):
            self._arithmetic()
        elif self._skip("$("):
            self.commands(")")
        elif self._skip("${"):
            self._take(self.marks, Place("name"))
            if is_quoted:
                self._quoted(Place("parameter"), "}")
            else:
                self.commands("}")
        elif command := self._take(_BACKTICKS, Place("backticks")):
            self._read_again(re.sub(r"\\([\\$`])", r"\1", command[1]))
        elif self._skip("\\"):
            if not self._take(self.marks, Place("name")):
                self.at += 1
        elif self._skip("$"):
            self._take(self.marks, Place("name"))
        else:
            self.at += 1

    def _arithmetic(self) -> None:
        start, depth = self.at, 2
        while depth and self.at < len(self.text):
            depth += {"(": 1, ")": -1}.get(self.text[self.at], 0)
            self.at += 1
        self._note(self.text[start : self.at], Place("arithmetic"))

    def _document(self, place: Place) -> None:
        tabs = r"\t*" * place.strips_tabs
        last_line = re.compile(rf"(?m)^{tabs}{re.escape(place.delimiter)}\r?(?:\n|\Z)|\Z")
        end = last_line.search(self.text, self.at)
        assert end
        body, self.at = self.text[self.at : end.start()], end.end()
        if place.kind == "quoted-document":
            self._note(body, place)
            return
        inner = _Scanner(body, self.marks)
        inner._quoted(place, "")
        # Inside an expansion an answer is not the document's text, but could still end it.
        outer = place._replace(kind="quoted-document")
        for mark, found in inner.found.items():
            self.found[mark] = found if found == (place,) else (*found, outer)

    def _read_again(self, script: str) -> None:
        for mark, inner in places(script, self.marks).items():
            self.found[mark] = (*inner, *self.found[mark])

    def _skip(self, opening: str) -> bool:
        is_there = self.text.startswith(opening, self.at)
        if is_there:
            self.at += len(opening)
        return is_there

    def _take(self, pattern: re.Pattern[str], place: Place) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
            self._note(match[0], place)
        return match

    def _note(self, text: str, place: Place) -> None:
        self.found.update(dict.fromkeys(self.marks.findall(text), (place,)))
