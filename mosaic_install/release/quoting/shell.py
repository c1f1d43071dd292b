"""Answers in shell scripts and command lines."""

import re
import shlex

from mosaic_install.release.quoting.holes import Hole, Holes, Unwritable, backslashed
from mosaic_install.release.quoting.shell_places import Place, places

_ONLY = {
    "backticks": (r'[^\\`"]*', "between backticks"),
    "parameter": (r"""[^\\$`"'{}<>]*""", "inside a quoted ${…}"),
    "arithmetic": (r"-?[0-9]+", "in arithmetic, which takes a whole number"),
    "name": (r"[\w./-]+", "after a $ or a backslash, or as a delimiter"),
}
"""The places where shells differ on how to escape, or have no way, with what each can take."""
_HOME = {
    "word": '"$HOME"',
    "double": "$HOME",
    "parameter": "$HOME",
    "document": "$HOME",
    "single": "'\"$HOME\"'",
    "dollar-single": "'\"$HOME\"$'",
}
"""A shell expands `~` only at the start of an unquoted word."""


def for_shell(script: str, holes: Holes) -> Holes:
    """The holes, with each answer in `script` quoted for its place."""
    return holes.respelled(shell_spellings(script, holes))


def shell_spellings(script: str, holes: Holes) -> dict[str, str]:
    try:
        found = places(script, holes.pattern)
    except RecursionError:
        raise Unwritable(holes.within(script)[0], "in a script that nests so deeply") from None
    spellings = {}
    for mark, around in found.items():
        hole = holes.by_mark[mark]
        for place in around[1:] if hole.is_code else around:  # code needs only the outer quoting
            hole = hole._replace(value=_spelled(hole, place), has_tilde=False)
        spellings[mark] = hole.value
    for line in script.split("\n"):
        for mark in holes.pattern.findall(line):
            if (place := found[mark][-1]).delimiter:
                filled = holes.pattern.sub(lambda each: spellings[each[0]], line)
                _check_document(holes.by_mark[mark], place, filled)
    return spellings


def _spelled(hole: Hole, place: Place) -> str:
    value = hole.value
    if hole.has_tilde and place.kind in _HOME:
        rest = value[2:] and _spelled(hole._replace(value=value[2:], has_tilde=False), place)
        return ("~" if place.starts_word else _HOME[place.kind]) + value[1:2] + rest
    match place.kind:
        case "word":
            return shlex.quote(value)
        case "single":
            return value.replace("'", "'\\''")
        case "double":
            return backslashed(value, '\\$`"')
        case "dollar-single":
            return backslashed(value, "\\'")
        case "document":
            return backslashed(value, "\\$`")
        case "quoted-document":
            return value
        case "comment":
            return value.replace("\n", " ")
    allowed, where = _ONLY[place.kind]
    if not re.fullmatch(allowed, value):
        raise Unwritable(hole, where)
    return value


def _check_document(hole: Hole, place: Place, filled: str) -> None:
    """Nothing escapes a here-document's last line, or the tabs that `<<-` takes away."""
    lines = [line.lstrip("\t") if place.strips_tabs else line for line in filled.split("\n")]
    loses_tabs = place.strips_tabs and re.search(r"(?m)^\t", hole.value)
    if loses_tabs or place.delimiter in lines:
        raise Unwritable(hole, "in a here-document")
