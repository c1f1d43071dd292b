"""Python before 3.11.5, as Debian 12 has it, matches a possessive plain group wrongly.

After a round of `(?:...)*+` fails, it goes on from where that round stopped. `(?>...)*+` means the
same and is right everywhere.
"""

import ast
import re
from re import _parser

import pytest

from story import PROJECT


def unsafe_repeats(node):
    if isinstance(node, tuple) and node and node[0] is _parser.POSSESSIVE_REPEAT:
        repeated = node[1][2]
        is_one_character = repeated.getwidth() == (1, 1) and repeated[0][0] is not _parser.BRANCH
        if len(repeated) > 1 or not (is_one_character or repeated[0][0] is _parser.ATOMIC_GROUP):
            yield node
    if isinstance(node, tuple | list | _parser.SubPattern):
        for part in node:
            yield from unsafe_repeats(part)


def is_unsafe(text):
    try:
        return any(unsafe_repeats(_parser.parse(text)))
    except re.error:  # a piece of an f-string, which is also read whole
        return False


def strings(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.JoinedStr):
            yield "".join(p.value if isinstance(p, ast.Constant) else "xy" for p in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


@pytest.mark.parametrize("source", ['"(?:a|bc)*+"', '"((?:(?!a).){1,9}+)"', 'f"(?:{a})++"'])
def test_the_wrong_form_is_told_from_the_right_one(source):
    assert any(map(is_unsafe, strings(source)))
    assert not any(map(is_unsafe, strings(source.replace("(?:", "(?>"))))


def test_every_possessive_group_is_atomic():
    unsafe = [
        (path.name, text)
        for path in (PROJECT / "mosaic_install").rglob("*.py")
        for text in strings(path.read_text(encoding="utf-8"))
        if re.search(r"\)([*+?]|\{[\d,]+\})\+", text) and is_unsafe(text)
    ]
    assert unsafe == []
