"""The statements of a text that is read line by line."""

import re
from collections import Counter

from mosaic_install.text.markdown import indent
from mosaic_install.text.statements.statement import Statement

_KEY = re.compile(r"""["']?([\w.-]++)["']? *[:=]""")
_SPACES = re.compile(r"\s{2,}|\t")
_DEEPEST = 20
_ASIDES = ("#", "//", "{%")  # how a comment or a template's tag begins


def line_statements(text: str) -> list[Statement]:
    return [
        Statement((), code_text(line), "code", "", number)
        for number, line in enumerate(text.split("\n"))
        if line.strip()
    ]


def code_text(line: str) -> str:
    """A line however it is indented and spaced. Spaces between quotes are part of what it says."""
    bare = line.strip()
    is_evenly_spaced = bare.isprintable() and "  " not in bare  # no other white space is printable
    return bare if is_evenly_spaced or '"' in bare or "'" in bare else _SPACES.sub(" ", bare)


def outlined_statements(text: str) -> list[Statement]:
    """The strictest reading, for a file that its format's reader cannot parse.

    A line's address is the last `[section]` and each less indented line above it. What looks
    like a key is a statement of its own, so that it cannot be set twice.
    """
    found = []
    section: tuple[str, ...] = ()
    outer: list[tuple[int, str]] = []
    for number, line in enumerate(text.split("\n")):
        if not line.strip():
            continue
        said, margin = code_text(line), indent(line)
        if not margin and said.startswith("[") and said.endswith("]"):
            found.append(Statement((), said, "code", said, number))
            section, outer = (said,), []
            continue
        if said.startswith("- "):
            margin += 1  # YAML lets a list stand level with its key
        is_aside = said.startswith(_ASIDES)
        while not is_aside and outer and outer[-1][0] >= margin:
            outer.pop()
        address = (*section, *(opening for _, opening in outer[:_DEEPEST]))
        found.append(Statement(address, said, "code", said, number))
        if key := _KEY.match(said):
            found.append(Statement(address, f"{key[1]} =", "entry", "", number))
        if not is_aside:
            outer.append((margin, said))
    return found


def includes(text: str, part: str) -> bool:
    """Whether a text has all the lines of another, each indented under the same lines."""
    return _placed_lines(part) <= _placed_lines(text)


def one_includes_the_other(one: str, other: str) -> bool:
    ours, theirs = _placed_lines(one), _placed_lines(other)
    return ours <= theirs or theirs <= ours


def _placed_lines(text: str) -> Counter[tuple[str, ...]]:
    return Counter(
        (s.text,) if s.text.startswith(_ASIDES) else (*s.address, s.text)
        for s in outlined_statements(text)
    )
