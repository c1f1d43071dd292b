"""Answers in Python and JavaScript, and in files whose language mosaic does not know."""

import re
from collections.abc import Callable

from mosaic_install.release.quoting.holes import Hole, Holes, backslashed, on_one_line

_STRING = r""""(?>[^"\\\n]|\\.)*+"|'(?>[^'\\\n]|\\.)*+'"""
_LONG_STRING = r'"""(?:[^\\]|\\[\s\S])*?"""|' r"'''(?:[^\\]|\\[\s\S])*?'''"
_PYTHON_TOKEN = rf"#.*|(?P<prefix>[A-Za-z]{{0,2}})(?P<string>{_LONG_STRING}|{_STRING})|\w+"
_SCRIPT_TOKEN = (
    rf"//.*|^#!.*|/\*[\s\S]*?\*/|(?P<prefix>)(?P<string>{_STRING}|`(?>[^`\\]|\\[\s\S])*+`)|\w+"
)
QUOTED = r""""(?>[^"\\\n]|\\.)*+"|(?<!\w)'[^'\n]*'"""
"""A string on a line that may also have apostrophes."""


def in_other(text: str, holes: Holes, path: str) -> str:
    name = path.lower()
    if name.endswith(".py") or re.match(r"#!.*\bpython", text):
        return holes.rewrite(text, _PYTHON_TOKEN, lambda found: _code_token(found, holes))
    if re.search(r"\.[cm]?[jt]s$", name) or re.match(r"#!.*\bnode\b", text):
        return holes.rewrite(text, _SCRIPT_TOKEN, lambda found: _code_token(found, holes))
    return holes.fill(text) if name.endswith((".txt", ".rst", ".adoc")) else in_lines(text, holes)


def in_lines(text: str, holes: Holes, in_double: Callable[[Hole], str] | None = None) -> str:
    """With no escapes to go by, an answer may not end its line or the quotes around it."""

    def quoted(found: re.Match[str]) -> str:
        string, quote = found[0], found[0][0]
        if in_double and quote == '"':
            return holes.fill(string, in_double)
        holes.require(string, rf"[^{quote}\n]*(?<!\\)", "between quotes that it would end")
        return holes.fill(string)

    def line(found: re.Match[str]) -> str:
        if re.match(r"\s*(?:#|//|;|-- )", found[0]):
            return holes.fill(found[0], on_one_line)
        rest = holes.rewrite(found[0], QUOTED, quoted)
        if in_double or rest.strip() not in holes.by_mark:  # alone, it may be a key or a page
            holes.require(rest, r".*", "on one line")
        return holes.fill(rest)

    return holes.rewrite(text, r".+", line)


def _code_token(found: re.Match[str], holes: Holes) -> str:
    token, string, prefix = found[0], found["string"], (found["prefix"] or "").lower()
    if token.startswith(("#", "/")):
        return holes.fill(token, lambda hole: on_one_line(hole).replace("*/", "* /"))
    if not string:
        holes.require(token, r"[\w ./+-]*", "outside quotes")
        return holes.fill(token)
    quote = string[0]
    if "r" in prefix:
        holes.require(token, rf"[^{quote}\n]*(?<!\\)", "in a raw string")

    def spelled(hole: Hole) -> str:
        value = hole.value
        if "r" not in prefix:
            value = backslashed(value, "\\`$" if quote == "`" else f"\\{quote}")
        value = value.replace("\n", "\\n")
        return value.replace("{", "{{").replace("}", "}}") if "f" in prefix else value

    return holes.fill(token, spelled)
