"""Tell which entries of a map or list are the same entry, and what order they merge in."""

import re
from collections import defaultdict
from collections.abc import Callable, Container
from typing import NamedTuple

from mosaic_install.merge.keyed.tree import Node

_NAMING_KEYS = ("id", "name", "key", "title", "label", "repo", "matcher", "path", "url", "command")
_COMMAND_KEYS = ("args", "argv", "arguments", "cmd", "command", "entrypoint", "exec", "run")


class Members(NamedTuple):
    """The children of each version, by name."""

    base: dict[str, Node]
    mine: dict[str, Node]
    new: dict[str, Node]


def identify(base: Node, mine: Node, new: Node) -> Members | None:
    """Name the children. None for a list whose items cannot be followed across the versions."""
    nodes = (base, mine, new)
    if mine.kind == "map":
        return _named(nodes, lambda child: child.key)
    if any(map(is_positional, nodes)):
        return None
    members = _named(nodes, _label) or _named(nodes, lambda item: item.value or item.text)
    if not members:
        return None
    old, ours, theirs = _shared_orders(members)
    return None if old != ours != theirs != old or _has_twins(members) else members


def is_positional(node: Node) -> bool:
    """A command line or a tuple of numbers means something only as a whole."""
    scalars = (child.value for child in node.children if child.kind == "scalar")
    return node.kind == "list" and (
        node.key.lower() in _COMMAND_KEYS
        or any(re.match(r"-|(?:\d+|0\.\d+|true|false)$", scalar) for scalar in scalars)
    )


def order(members: Members) -> list[str]:
    """Every name of either side, in the order of the side that changed it, the user's first."""
    old, ours, theirs = _shared_orders(members)
    base, mine, new = members
    leader, follower = (new, mine) if ours == old != theirs else (mine, new)
    shared = leader.keys() & follower.keys()
    leading, following = _slots(leader, shared), _slots(follower, shared)
    position = {name: index for index, name in enumerate(base)}
    names = _woven(leading[None], following[None], position)
    for name in leader:
        if name in shared:
            names += [name, *_woven(leading[name], following[name], position)]
    return names


def rivals(members: Members) -> list[set[str]]:
    """The names in each place where both sides dropped an entry, and differ on what replaces it.

    That is a renaming on one side and a removal or another renaming on the other.
    """
    base, mine, new = members
    shared = base.keys() & mine.keys() & new.keys()
    was, ours, theirs = (_slots(side, shared) for side in members)
    found = []
    for slot, names in was.items():
        if dropped := {name for name in names if name not in mine and name not in new}:
            a, b = ({name for name in side[slot] if name not in base} for side in (ours, theirs))
            if a != b and not (a and b and (a < b or b < a)):
                found.append(dropped | {n for n in a | b if (n in mine) != (n in new)})
    return found + _launch_rivals(members)


def _launch_rivals(members: Members) -> list[set[str]]:
    """A program and its arguments, or an address in their place, are one value in several keys."""
    keys = ("command", "args", "url")
    old, ours, theirs = ({k: side[k].value for k in keys if k in side} for side in members)
    differing = {key for key in keys if ours.get(key) != theirs.get(key)}
    return [differing] if len(differing) > 1 and old not in (ours, theirs) else []


def _named(nodes: tuple[Node, Node, Node], name: Callable[[Node], str]) -> Members | None:
    sides = [{name(child): child for child in node.children} for node in nodes]
    unique = all(len(side) == len(node.children) for side, node in zip(sides, nodes, strict=True))
    return Members(*sides) if unique else None


def _label(item: Node) -> str:
    """What a list item is about: a record's name, or `flask` for `flask>=3`."""
    if item.kind == "map" and item.children:
        fields = {child.key: child for child in item.children}
        field = next((fields[key] for key in _NAMING_KEYS if key in fields), item.children[0])
        return f"{field.key}={field.value if field.kind == 'scalar' else ''}"
    versioned = re.match(r"([\w./:@-]+?)(?:\[[\w,-]*\])? ?(?:[<>=~!]|[@:]v?\d)", item.value[:200])
    return versioned[1] if versioned and item.kind == "scalar" else item.value or item.text


def _has_twins(members: Members) -> bool:
    """Whether each side added its own version of one list item."""
    base, mine, new = members
    ours, theirs = (
        {_label(side[name]) for name in side.keys() - base.keys() - other.keys()}
        for side, other in ((mine, new), (new, mine))
    )
    return bool(ours & theirs)


def _shared_orders(members: Members) -> list[list[str]]:
    shared = members.base.keys() & members.mine.keys() & members.new.keys()
    return [[name for name in side if name in shared] for side in members]


def _slots(side: dict[str, Node], shared: Container[str]) -> dict[str | None, list[str]]:
    """The names that are not shared, by the shared name above them."""
    slots: dict[str | None, list[str]] = defaultdict(list)
    above = None
    for name in side:
        if name in shared:
            above = name
        else:
            slots[above].append(name)
    return slots


def _woven(first: list[str], second: list[str], position: dict[str, int]) -> list[str]:
    """Two runs from one place. What was added below an old entry stays below it."""
    rank = {}
    for run in (first, second):
        below = -1
        for name in run:
            below = rank[name] = max(below, position.get(name, -1))
    return sorted(rank, key=rank.__getitem__)
