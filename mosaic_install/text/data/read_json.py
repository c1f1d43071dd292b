"""Read JSON5, which takes in JSON and the comments and last commas of editors' settings."""

import json
import re

from mosaic_install.text.data import brackets
from mosaic_install.text.data.spans import Document, comments_in, string

_STRING = r""""(?>[^"\\\n]++|\\[\s\S])*+"|'(?>[^'\\\n]++|\\[\s\S])*+'"""
_COMMENT = r"//.*+|/\*(?>[^*]++|\*(?!/))*+\*/"
_FILLER = rf"(?>\s++|{_COMMENT})*+"
_NUMBER = r"[-+]?(?:0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|Infinity|NaN)"


def read(text: str) -> Document:
    grammar = brackets.Grammar(
        filler=_FILLER,
        key=rf"({_STRING}|(?!\d)[\w$]++){_FILLER}:",
        scalar=rf"{_STRING}|{_NUMBER}|true|false|null",
        read_key=_unquoted,
        read_scalar=lambda written: string(_unquoted(written)) if written[0] in "\"'" else written,
    )
    root = brackets.value(text, grammar.skip(text, 0), grammar)
    if grammar.skip(text, root.end) < len(text):
        raise ValueError("text follows the value")
    if _is_strict(text):
        return Document(root.data, root, ())
    bare = without_last_commas(re.sub(f"({_STRING})|{_COMMENT}", r"\1", text))
    extensions = 1 if _is_strict(bare) else 2
    return Document(root.data, root, comments_in(text, _STRING, _COMMENT), extensions)


def without_last_commas(text: str) -> str:
    return re.sub(rf"({_STRING}|{_COMMENT})|,(?={_FILLER}[\]}}])", r"\1", text)


def _unquoted(written: str) -> str:
    if written[0] not in "\"'":
        return written
    if "\\" in written and _is_strict(written):
        return str(json.loads(written))
    return written[1:-1]


def _is_strict(text: str) -> bool:
    try:
        json.loads(text, parse_int=str)
    except ValueError:
        return False
    return True
