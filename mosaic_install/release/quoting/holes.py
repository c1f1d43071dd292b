"""The places in a template that answers go into, and the marks that stand in for them."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

_INDEX_DIGITS = 7


class Hole(NamedTuple):
    key: str
    value: str
    default: str | None = None
    is_path: bool = False
    """mosaic found it, so it is never meant as a command line."""
    is_code: bool = False
    """The author wants it read as the file's own language, not as text."""
    has_tilde: bool = False
    """Its first character stands for the user's home folder."""


class Unwritable(Exception):
    """An answer that would not be read back as itself. `place` follows "cannot stay text"."""

    def __init__(self, hole: Hole, place: str) -> None:
        super().__init__(hole.key, place)
        self.key, self.place = hole.key, place


class Holes(NamedTuple):
    """A mark is a long number, since that parses inside quotes and outside, in every format."""

    pattern: re.Pattern[str]
    by_mark: Mapping[str, Hole]

    def within(self, text: str) -> list[Hole]:
        return [self.by_mark[mark] for mark in self.pattern.findall(text)]

    def fill(self, text: str, spell: Callable[[Hole], str] = lambda hole: hole.value) -> str:
        return self.pattern.sub(lambda mark: spell(self.by_mark[mark[0]]), text)

    def respelled(self, values: Mapping[str, str]) -> "Holes":
        """With other values for these marks."""
        changed = {mark: self.by_mark[mark]._replace(value=new) for mark, new in values.items()}
        return self._replace(by_mark={**self.by_mark, **changed})

    def rewrite(self, text: str, tokens: str, write: Callable[[re.Match[str]], str]) -> str:
        """Go through a text by its tokens, and `write` each that has a mark in it."""
        return re.sub(
            tokens, lambda token: write(token) if self.pattern.search(token[0]) else token[0], text
        )

    def require(self, text: str, allowed: str, place: str) -> None:
        """Refuse any answer in `text` that is not all `allowed`."""
        for hole in self.within(text):
            if not (hole.is_code or re.fullmatch(allowed, hole.value)):
                raise Unwritable(hole, place)

    def read_back(self, text: str, reads_as_meant: Callable[["Holes"], bool], place: str) -> None:
        """Refuse the answer that keeps `reads_as_meant` from holding. Each is then tried alone."""
        if reads_as_meant(self):
            return
        suspects = {hole.key: hole for hole in self.within(text)}
        for key, hole in suspects.items():
            others = {mark: mark for mark, each in self.by_mark.items() if each.key != key}
            if not reads_as_meant(self.respelled(others)):
                raise Unwritable(hole, place)
        raise Unwritable(next(iter(suspects.values())), place)


def marked(literals: Sequence[str], holes: Sequence[Hole]) -> tuple[str, Holes]:
    """The literals with a mark between each two, and the hole that each mark stands for."""
    everything, number = "".join([*literals, *(hole.value for hole in holes)]), 91_827_364
    while str(number) in everything:
        number += 1
    marks = [f"{number}{index:0{_INDEX_DIGITS}}" for index in range(len(holes))]
    text = "".join(literal + mark for literal, mark in zip(literals, [*marks, ""], strict=True))
    pattern = re.compile(f"{number}[0-9]{{{_INDEX_DIGITS}}}")
    return text, Holes(pattern, dict(zip(marks, holes, strict=True)))


def backslashed(value: str, specials: str) -> str:
    return value.translate({ord(special): f"\\{special}" for special in specials})


def on_one_line(hole: Hole) -> str:
    """An answer as a comment can hold it."""
    return re.sub("[\n\x85\u2028\u2029]", " ", hole.value)


def is_as_meant(meant: Any, found: Any, holes: Holes) -> bool:
    """Whether `found` is `meant` with the answers in it, and nothing else changed."""
    if isinstance(meant, dict) and isinstance(found, dict):
        return is_as_meant([*map(list, meant.items())], [*map(list, found.items())], holes)
    if isinstance(meant, list) and isinstance(found, list) and len(meant) == len(found):
        return all(is_as_meant(a, b, holes) for a, b in zip(meant, found, strict=True))
    if isinstance(meant, list | dict) or isinstance(found, list | dict) or found is None:
        return meant is None and found is None
    return str(found) in (str(meant), holes.fill(str(meant)))


def in_double_quotes(hole: Hole) -> str:
    """The escapes that JSON, TOML and YAML share."""
    escaped = json.dumps(hole.value, ensure_ascii=False)[1:-1]
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", _as_code_point, escaped)


def _as_code_point(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"
