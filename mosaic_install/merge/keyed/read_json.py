"""Read JSON, with the comments and trailing commas that editors' settings allow."""

import json
import re

from mosaic_install.merge.keyed import brackets
from mosaic_install.merge.keyed.tree import Span

# An unclosed string or comment runs to the end, so that no scan starts over inside it.
_STRING = r'"(?:[^"\\]++|\\[\s\S])*+"?'
_COMMENT = r"//.*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"


def load(text: str) -> object:
    try:
        return _strict(text)
    except json.JSONDecodeError:
        bare = re.sub(rf"({_STRING})|{_COMMENT}", _string_or_space, text)
        return _strict(without_trailing_commas(bare))


def outline(text: str) -> Span:
    grammar = brackets.Grammar(
        filler=re.compile(rf"(?:[\s,]++|{_COMMENT})*+"),
        key=re.compile(rf"({_STRING})(?:\s++|{_COMMENT})*+:"),
        scalar=re.compile(rf"{_STRING}|[\w.+-]+"),
    )
    return brackets.value(text, brackets.expect(grammar.filler, text, 0).end(), grammar)


def without_trailing_commas(text: str) -> str:
    return re.sub(rf"({_STRING}|{_COMMENT})|,(?=(?:\s++|{_COMMENT})*+[\]}}])", r"\1", text)


def _string_or_space(match: re.Match[str]) -> str:
    unclosed = match[0].startswith("/*") and not match[0].endswith("*/")
    return match[0] if match[1] or unclosed else " "


def _strict(text: str) -> object:
    # Numbers stay as written: in Python, 1 == 1.0 == True, and NaN is not itself.
    raw = str.encode
    return json.loads(
        text, object_pairs_hook=_unique, parse_int=raw, parse_float=raw, parse_constant=raw
    )


def _unique(pairs: list[tuple[str, object]]) -> dict[str, object]:
    data = dict(pairs)
    if len(data) < len(pairs):
        raise ValueError("a key is doubled")
    return data
