"""Dotted keys, as a migration step names them."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

Key = tuple[str, ...]
"""A key's parts, outermost first. A part that was quoted may hold dots."""

_PART = r""""((?:[^"\\]|\\.)+)"|'([^']+)'|((?!["'])(?:[^.\\]|\\.)+)"""


DISUSED = "No longer used:"
"""The comment above a setting of the user's that a `remove-key` has commented out."""

Back = Literal[
    "",
    "restore",  # it takes a `remove-key` back
    "unsure",  # it takes a `move-key` back, but `old` may have had its value before that
]
BACKS: tuple[Back, ...] = get_args(Back)


class KeyStep(NamedTuple):
    """A `move-key` or, with no `new`, a `remove-key`."""

    old: str
    new: str = ""
    back: Back = ""
    """How a downgrade's step differs from those, if it does."""

    def reversed(self) -> "KeyStep":
        if self.new:
            return KeyStep(self.new, self.old)
        return KeyStep(self.old, back="" if self.back else "restore")

    def undoes(self, other: "KeyStep") -> bool:
        return other == self.reversed() or self == other.reversed()


def is_key(dotted: str) -> bool:
    return dotted.isprintable() and bool(re.fullmatch(rf"(?:{_PART})(?:\.(?:{_PART}))*", dotted))


def key_parts(dotted: str) -> Key:
    found = re.findall(rf"(?:{_PART})(?:\.|$)", dotted)
    return tuple(
        single or re.sub(r"\\(.)", r"\1", double or bare) for double, single, bare in found
    )


def words_of(key: Key) -> Key:
    """The key split at every dot. `a.b` in one file's key and `b` under `a` have the same words."""
    return tuple(word for part in key for word in part.split("."))


def between(key: Key, start: int, end: int | None = None) -> Key:
    """The parts that hold some of a key's words, which are counted as in a slice."""
    parts, at = [], 0
    for part in key:
        words = part.split(".")
        if kept := words[max(start - at, 0) : None if end is None else max(end - at, 0)]:
            parts.append(".".join(kept))
        at += len(words)
    return tuple(parts)


def after_steps(key: Key, steps: Iterable[KeyStep]) -> Key | None:
    """What some steps make of a key that is spelled as they spell it. None if they remove it."""
    for step in steps:
        old = words_of(key_parts(step.old))
        if words_of(key)[: len(old)] == old and not step.back:
            if not step.new:
                return None
            key = key_parts(step.new) + between(key, len(old))
    return key
