"""Find the entries of bracketed values, which JSON and TOML write in much the same way."""

import re
from typing import NamedTuple

from mosaic_install.merge.keyed.tree import MAX_DEPTH, Span


class Grammar(NamedTuple):
    filler: re.Pattern[str]  # white space, comments and commas
    key: re.Pattern[str]  # its name is group 1, and it takes in the colon or equals sign
    scalar: re.Pattern[str]


def expect(pattern: re.Pattern[str], text: str, at: int) -> re.Match[str]:
    if match := pattern.match(text, at):
        return match
    raise ValueError(f"unexpected text at offset {at}")


def entry(text: str, at: int, grammar: Grammar, depth: int = 0) -> Span:
    """The key and value that start at an offset."""
    key = expect(grammar.key, text, at)
    found = value(text, expect(grammar.filler, text, key.end()).end(), grammar, depth)
    return found._replace(key=key[1].strip().strip("\"'"), start=at)


def value(text: str, at: int, grammar: Grammar, depth: int = 0) -> Span:
    """The value that starts at an offset, in a text that is known to parse."""
    if depth > MAX_DEPTH:
        raise ValueError("nested too deeply")
    if text[at] not in "[{":
        scalar = expect(grammar.scalar, text, at)
        return Span("", at, scalar.end(), "scalar", scalar[0].strip("\"'"))
    is_map = text[at] == "{"
    children = []
    end = at + 1
    while text[end := expect(grammar.filler, text, end).end()] not in "]}":
        children.append((entry if is_map else value)(text, end, grammar, depth + 1))
        end = children[-1].end
    return Span("", at, end + 1, "map" if is_map else "list", "", tuple(children), commas=True)
