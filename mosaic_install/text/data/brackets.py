"""Find the entries of bracketed values, which JSON and TOML write in much the same way."""

import re
from collections.abc import Callable
from typing import NoReturn

from mosaic_install.text.data.spans import MAX_DEPTH, Span, container


class Grammar:
    def __init__(
        self,
        filler: str,
        key: str,
        scalar: str,
        read_key: Callable[[str], str],
        read_scalar: Callable[[str], str],
    ) -> None:
        """`filler` matches white space and comments, or nothing.

        `key` has the name as group 1, and takes in the colon or equals sign.
        """
        self.filler, self.scalar = re.compile(filler), re.compile(scalar)
        self.key = re.compile(key + filler)
        self.comma = re.compile(f"{filler}(,{filler})?")
        self.read_key, self.read_scalar = read_key, read_scalar

    def skip(self, text: str, at: int) -> int:
        return (self.filler.match(text, at) or _unexpected(at)).end()


def entry(text: str, at: int, grammar: Grammar, depth: int = 0) -> Span:
    """The key and value that start at an offset."""
    key = grammar.key.match(text, at) or _unexpected(at)
    return _value(text, key.end(), grammar, depth, grammar.read_key(key[1]), at)


def value(text: str, at: int, grammar: Grammar, depth: int = 0) -> Span:
    """The value that starts at an offset."""
    return _value(text, at, grammar, depth, "", at)


def _value(text: str, at: int, grammar: Grammar, depth: int, key: str, start: int) -> Span:
    if depth > MAX_DEPTH:
        raise ValueError("nested too deeply")
    if scalar := grammar.scalar.match(text, at):
        return Span(key, start, scalar.end(), grammar.read_scalar(scalar[0]))
    if not text.startswith(("[", "{"), at):
        _unexpected(at)
    is_map = text[at] == "{"
    closer, read_child = ("}", entry) if is_map else ("]", value)
    children = []
    end = grammar.skip(text, at + 1)
    while not text.startswith(closer, end):
        children.append(child := read_child(text, end, grammar, depth + 1))
        after = grammar.comma.match(text, child.end) or _unexpected(child.end)
        end = after.end()
        if not after[1] and not text.startswith(closer, end):
            raise ValueError(f"a comma is missing at offset {end}")
    return container(start, end + 1, children, is_map, commas=True, key=key)


def _unexpected(at: int) -> NoReturn:
    raise ValueError(f"unexpected text at offset {at}")
