"""Find the members that a dotted key names."""

from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from mosaic_install.merge.rekeying.outline import Member, Outline
from mosaic_install.remembering import remembered
from mosaic_install.text.keys import Key, between

_FEW = 4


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
    found.sort(key=lambda each: each.member.start)
    if not outline.dialect:  # a quoted part is one key, and never a path
        joints = {0, *accumulate(len(part.split(".")) for part in key)}
        found = [each for each in found if all(hop.used in joints for hop in each.trail)]
    whole = [each for each in found if not each.rest]
    if outline.syntax == "toml" or not whole:  # in TOML a dot always nests
        return found
    as_named = [each for each in whole if _parts_on(each.trail) == key]
    return as_named if as_named and not outline.dialect else whole


@remembered(8)  # it is asked again for each member that moves
def first(outline: Outline, key: Key) -> Found | None:
    """One member with just this key, and quickly so among many."""
    found = _below(outline, top(outline), outline.folded(key))
    some = [each for each in islice(found, _FEW) if not each.rest]
    return min(some, key=lambda each: _parts_on(each.trail) != key, default=None)


def in_force(outline: Outline, key: Key, within: Trail = ()) -> list[Found]:
    return [each for each in find(outline, key, within) if each.member.kind != "default"]


def hops(outline: Outline, trail: Trail, words: Key) -> Iterator[Hop]:
    """The children at a trail's end whose names are the next of some words, or none of them."""
    parent, used = trail[-1].member, trail[-1].used
    named = outline.index(parent).named
    seen = set()  # a block has several names
    for end in range(len(words), used - 1, -1):
        for position in named.get(words[used:end], ()):
            if position not in seen:
                seen.add(position)
                yield Hop(parent.children[position], position, end)


def retraced(outline: Outline, trail: Trail) -> Trail:
    """The same way down, in a text that has changed only below its end."""
    hops = list(top(outline))
    for hop in trail[1:]:
        hops.append(hop._replace(member=hops[-1].member.children[hop.position]))
    return tuple(hops)


def _below(outline: Outline, trail: Trail, words: Key) -> Iterator[Found]:
    for hop in hops(outline, trail, words):
        if hop.used < len(words):
            yield from _below(outline, (*trail, hop), words)
        else:
            yield Found((*trail, hop))
    parent, left = trail[-1].member, words[trail[-1].used :]
    for position in outline.index(parent).starting.get(left, ()):
        child = parent.children[position]
        yield Found((*trail, Hop(child, position, len(words))), between(child.key, len(left)))


def _parts_on(trail: Trail) -> Key:
    return tuple(part for hop in trail for part in hop.member.key)
