"""Find the members that a dotted key names."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from mosaic_install.merge.rekeying.outline import Member, Outline
from mosaic_install.text.keys import Key, between, words_of


class Hop(NamedTuple):
    """One member on the way down from the root."""

    member: Member
    position: int
    """Among its parent's children."""
    used: int
    """How many words of the key lead to it."""


Trail = tuple[Hop, ...]


class Found(NamedTuple):
    trail: Trail
    """From the root to the member."""
    rest: Key = ()
    """What the member's key has beyond the one looked for: `db` finds `db.host` too."""

    @property
    def member(self) -> Member:
        return self.trail[-1].member

    @property
    def parent(self) -> Member:
        return self.trail[-2].member


def top(outline: Outline) -> Trail:
    return (Hop(outline.root, 0, 0),)


def find(outline: Outline, key: Key, within: Trail = ()) -> list[Found]:
    """In the file's order. A key leads through a list to each of its items."""
    found = list(_below(outline, within or top(outline), outline.folded(key)))
    if not outline.dialect:  # a quoted part is one key, and never a path
        joints = {0, *accumulate(len(part.split(".")) for part in key)}
        found = [each for each in found if all(hop.used in joints for hop in each.trail)]
    whole = [each for each in found if not each.rest]
    if outline.syntax == "toml" or not whole:  # in TOML a dot always nests
        return found
    as_named = [each for each in whole if _parts_on(each.trail) == key]
    return as_named if as_named and not outline.dialect else whole


def in_force(outline: Outline, key: Key, within: Trail = ()) -> list[Found]:
    return [each for each in find(outline, key, within) if each.member.kind != "default"]


def names(outline: Outline, member: Member) -> Iterator[Key]:
    yield outline.folded(member.key)
    yield from (outline.folded((alias,)) for alias in member.aliases)


def retraced(outline: Outline, trail: Trail) -> Trail:
    """The same way down, in a text that has changed only below its end."""
    hops = list(top(outline))
    for hop in trail[1:]:
        hops.append(hop._replace(member=hops[-1].member.children[hop.position]))
    return tuple(hops)


def _below(outline: Outline, trail: Trail, words: Key) -> Iterator[Found]:
    used = trail[-1].used
    left = words[used:]
    for position, child in enumerate(trail[-1].member.children):
        fitting = (name for name in names(outline, child) if name[: len(left)] == left[: len(name)])
        if (name := next(fitting, None)) is None:
            continue
        further = (*trail, Hop(child, position, min(used + len(name), len(words))))
        if len(name) < len(left):
            yield from _below(outline, further, words)
        elif len(name) == len(left):
            yield Found(further)
        elif len(name) == len(words_of(child.key)):
            yield Found(further, between(child.key, len(left)))


def _parts_on(trail: Trail) -> Key:
    return tuple(part for hop in trail for part in hop.member.key)
