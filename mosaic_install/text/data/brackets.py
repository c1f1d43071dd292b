"""Find the entries of bracketed values, which JSON and TOML write in much the same way."""

import re
from collections.abc import Callable
from typing import NamedTuple

from mosaic_install.text.data.spans import MAX_DEPTH, Span, container


class Grammar(NamedTuple):
    filler: re.Pattern[str]  # white space and comments
    key: re.Pattern[str]  # its name is group 1, and it takes in the colon or equals sign
    scalar: re.Pattern[str]
    read_key: Callable[[str], str]
    read_scalar: Callable[[str], str]

    def skip(self, text: str, at: int) -> int:
        return _expect(self.filler, text, at).end()


def entry(text: str, at: int, grammar: Grammar, depth: int = 0) -> Span:
    """The key and value that start at an offset."""
    key = _expect(grammar.key, text, at)
    found = value(text, grammar.skip(text, key.end()), grammar, depth)
    return found.keyed(grammar.read_key(key[1]), at)


def value(text: str, at: int, grammar: Grammar, depth: int = 0) -> Span:
    """The value that starts at an offset."""
    if depth > MAX_DEPTH:
        raise ValueError("nested too deeply")
    if not text.startswith(("[", "{"), at):
        scalar = _expect(grammar.scalar, text, at)
        return Span("", at, scalar.end(), grammar.read_scalar(scalar[0]))
    is_map = text[at] == "{"
    closer, read_child = ("}", entry) if is_map else ("]", value)
    children = []
    end = grammar.skip(text, at + 1)
    while not text.startswith(closer, end):
        children.append(read_child(text, end, grammar, depth + 1))
        end = grammar.skip(text, children[-1].end)
        if text.startswith(",", end):
            end = grammar.skip(text, end + 1)
        elif not text.startswith(closer, end):
            raise ValueError(f"a comma is missing at offset {end}")
    return container(at, end + 1, children, is_map, commas=True)


def _expect(pattern: re.Pattern[str], text: str, at: int) -> re.Match[str]:
    if match := pattern.match(text, at):
        return match
    raise ValueError(f"unexpected text at offset {at}")
