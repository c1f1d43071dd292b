"""Name the entries of a map or list alike in all three versions, and find those that compete."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.merge import order
from mosaic_install.merge.keyed.pairing import labels, pair
from mosaic_install.merge.keyed.tree import Node
from mosaic_install.merge.pairs import numbered, side_names
from mosaic_install.merge.rules.precedence import ORDERED_LISTS, VERDICTS
from mosaic_install.merge.swaps import swaps

COMMAND_KEYS = ("args", "argv", "arguments", "cmd", "command", "entrypoint", "exec", "run")
_LINT_LEVELS = ("off", "warn", "error")
_FEW = 20


class Members(NamedTuple):
    """The children of each version, by name."""

    base: dict[str, Node]
    mine: dict[str, Node]
    new: dict[str, Node]


def identify(base: Node, mine: Node, new: Node) -> Members | None:
    """Name the children. None for a list whose items cannot be followed across the versions."""
    if any(map(is_positional, (base, mine, new))):
        return None
    base_names = numbered(labels(base))
    sides = [dict(zip(base_names, base.children, strict=True))]
    for side, other in ((mine, new), (new, mine)):
        pairs = pair(base, side, taken={child.key for child in other.children})
        names = side_names(labels(side), pairs, base_names)
        sides.append(dict(zip(names, side.children, strict=True)))
    old, ours, theirs = order.shared_orders(*sides)
    return None if mine.is_list and old != ours != theirs != old else Members(*sides)


def is_positional(node: Node) -> bool:
    """A command line, a tuple of numbers or a lint's level with its options is one whole."""
    if not node.is_list or node.key.lower().endswith("ports"):
        return False
    levels = [child.data in _LINT_LEVELS for child in node.children[:2]]
    if levels == [True, False]:  # two in a row are a list of levels
        return True
    scalars = (child.data for child in node.children if isinstance(child.data, str))
    return node.key.lower() in COMMAND_KEYS or any(
        re.match(r"-|(?:\d+|0\.\d+|true|false)$", scalar) for scalar in scalars
    )


def rows(parent: Node, members: Members) -> list[tuple[set[str], bool]]:
    """The names of both sides in their merged order. See `order.rows`."""
    nodes = members.base | members.new | members.mine

    def release_first(ours: list[str], theirs: list[str]) -> bool:
        # Among permissions and among patterns with exceptions, the last match wins.
        values = [nodes[name].data for name in (*ours, *theirs)]
        if parent.is_list:
            return any(isinstance(value, str) and value.startswith("!") for value in values)
        return all(value in VERDICTS for value in values if isinstance(value, str)) and any(
            isinstance(value, str) for value in values
        )

    names = order.merged_order(*members, release_first)
    names.sort(key=lambda name: bool(nodes[name].table))  # a key below a table would be in it
    rivals = _rivals(parent, members, nodes) + _launch_rivals(members)
    swapped = [] if parent.is_list else [*_changed_and_swapped(*members)]
    moved = order.moved_and_dropped(*members) if swapped else ()
    return list(order.rows(names, rivals + swapped, moved))


def _changed_and_swapped(
    base: dict[str, Node], mine: dict[str, Node], new: dict[str, Node]
) -> Iterator[set[str]]:
    """Keys that only start alike, as `max_retries` and `max_size` do, are of one family."""
    for old, successor in swaps(base, mine, new, lambda n: "" if n.is_table_item else n.key):
        fewer, more = sorted((_words(base[old].key), _words(new[successor].key)), key=len)
        is_renamed = fewer and (fewer[-1] == more[-1] or set(fewer) <= set(more))
        if is_renamed and mine[old].data != base[old].data:
            yield {old, successor}


def _rivals(parent: Node, members: Members, nodes: dict[str, Node]) -> list[set[str]]:
    """The names in each place for which the two sides have different plans."""

    def is_step(name: str) -> bool:
        node = nodes[name]
        key = node.table[-1] if node.is_table_item else parent.key if parent.is_list else ""
        return bool(ORDERED_LISTS.fullmatch(key))

    found = []
    for place in order.places(*members):
        ours = {name for name in place.mine if name not in members.new}
        theirs = {name for name in place.new if name not in members.mine}
        if place.dropped and _replace_differently(place, ours, theirs, nodes):
            found.append({*place.dropped, *ours, *theirs})
        elif any(map(is_step, ours)) and any(map(is_step, theirs)):
            found.append(ours | theirs)  # nothing says which step has to run first
    return found


def _replace_differently(
    place: order.Place, ours: set[str], theirs: set[str], nodes: dict[str, Node]
) -> bool:
    """Whether what both sides dropped was renamed by one, and removed or renamed by the other."""
    if ours and theirs:
        return True
    added = ours | theirs
    if not added or (place.mine and place.new):
        return False
    if len(added) >= len(place.dropped) or len(added) > _FEW:
        return True
    return any(_resembles(nodes[name], nodes[old]) for name in added for old in place.dropped)


def _resembles(node: Node, old: Node) -> bool:
    if node.data == old.data:
        return node.data not in ("true", "false", "0", "1", "null", "")
    if not node.key or not node.is_scalar:
        return True
    return not set(_words(node.key)).isdisjoint(_words(old.key))


def _words(key: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", key)]


def launch_differently(one: Node, other: Node) -> bool:
    """Whether two maps name different programs or addresses, so that their options cannot mix."""
    if not (isinstance(one.data, dict) and isinstance(other.data, dict)):
        return False
    ours, theirs = (data.get("command") or data.get("url") for data in (one.data, other.data))
    return isinstance(ours, str) and isinstance(theirs, str) and ours != theirs


def _launch_rivals(members: Members) -> list[set[str]]:
    """A program and its arguments, or an address in their place, are one value in several keys."""
    keys = ("command", "args", "url")
    old, ours, theirs = ({k: side[k].data for k in keys if k in side} for side in members)
    differing = {key for key in keys if ours.get(key) != theirs.get(key)}
    return [differing] if len(differing) > 1 and old not in (ours, theirs) else []
