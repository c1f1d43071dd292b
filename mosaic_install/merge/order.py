"""Put the named entries of two sides in one order, and find where the two compete for a place."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterator
from typing import NamedTuple

Names = Collection[str]
"""The entries of one version in their order, as the keys of a dict are."""


class Place(NamedTuple):
    """What happened between two entries that all three versions have."""

    dropped: list[str]
    """By both sides."""
    mine: list[str]
    """Added here by the user."""
    new: list[str]


def merged_order(
    base: Names, mine: Names, new: Names, release_first: Callable[[list[str], list[str]], bool]
) -> list[str]:
    """Every name of either side, in the order of the side that changed it; the user's if both did.

    Where both add in one place the user's come first, unless `release_first` says otherwise of
    the user's run and the release's.
    """
    old, ours, theirs = shared_orders(base, mine, new)
    anchors = set(old)
    for place in places(base, mine, new):
        anchors.update(set(place.mine).intersection(place.new))
    our_runs = runs_by_anchor(mine, anchors)
    # What both added in different places stays in the user's.
    their_runs = runs_by_anchor([n for n in new if n in anchors or n not in mine], anchors)
    position = {name: index for index, name in enumerate(base)}
    names = []
    leader = new if ours == old != theirs else mine
    for anchor in (None, *(name for name in leader if name in anchors)):
        if anchor is not None:
            names.append(anchor)
        runs = [our_runs[anchor], their_runs[anchor]]
        if all(runs) and release_first(*runs):
            runs.reverse()
        names += _woven(runs, position)
    return names


def shared_orders(base: Names, mine: Names, new: Names) -> list[list[str]]:
    """The names that all three versions have, in the order of each."""
    shared = set(base).intersection(mine, new)
    return [[name for name in side if name in shared] for side in (base, mine, new)]


def places(base: Names, mine: Names, new: Names) -> Iterator[Place]:
    """The places where both sides did something."""
    shared = set(base).intersection(mine, new)
    was, ours, theirs = (runs_by_anchor(side, shared) for side in (base, mine, new))
    for anchor in dict.fromkeys([*was, *ours]):
        dropped = [name for name in was[anchor] if name not in mine and name not in new]
        added = [[name for name in side[anchor] if name not in base] for side in (ours, theirs)]
        if dropped or all(added):
            yield Place(dropped, *added)


def replacements(base: Names, side: Names) -> Iterator[tuple[list[str], list[str]]]:
    """For each place where a side both dropped entries and added some: those, and these."""
    shared = set(base).intersection(side)
    gone, come = runs_by_anchor(base, shared), runs_by_anchor(side, shared)
    return ((gone[anchor], come[anchor]) for anchor in gone if anchor in come)


def moved_and_dropped(base: Names, mine: Names, new: Names) -> set[str]:
    """The names that the user took to another place, and that the release no longer has."""
    shared = set(base).intersection(mine, new)
    dropped = set(base).difference(new)
    was, ours = runs_by_anchor(base, shared), runs_by_anchor(mine, shared)
    arrived = {name for anchor, run in ours.items() for name in set(run).difference(was[anchor])}
    return arrived & dropped


def rows(
    order: list[str], rivals: list[set[str]], leaders: Names = ()
) -> Iterator[tuple[set[str], bool]]:
    """Each name in turn, and False; or a group of rivals, and True.

    A group stands at the place of its first name, or of its first among the `leaders`.
    """
    groups: dict[str, set[str]] = {}
    for group in rivals:
        joined = group.union(*(groups[name] for name in group if name in groups))
        groups |= dict.fromkeys(joined, joined)
    led = {name for leader in leaders for name in groups.get(leader, ())}
    shown: set[str] = set()
    for name in order:
        if name not in groups:
            yield {name}, False
        elif name not in shown and (name in leaders or name not in led):
            shown |= groups[name]
            yield groups[name], True


def runs_by_anchor(side: Names, anchors: Container[str]) -> dict[str | None, list[str]]:
    """The other names, by the anchor above them."""
    runs: dict[str | None, list[str]] = defaultdict(list)
    above = None
    for name in side:
        if name in anchors:
            above = name
        else:
            runs[above].append(name)
    return runs


def _woven(runs: list[list[str]], position: dict[str, int]) -> list[str]:
    """The runs from one place. What was added below an old entry stays below it."""
    rank = {}
    for run in runs:
        below = -1
        for name in run:
            below = rank[name] = max(below, position.get(name, -1))
    return sorted(rank, key=rank.__getitem__)
