"""Find each entry of the base's map or list again in one side's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from mosaic_install.merge.diff import kept
from mosaic_install.merge.keyed.tree import Node
from mosaic_install.merge.pairs import Pairs, sole_matches, unpaired_runs
from mosaic_install.merge.rules.precedence import verdict_in
from mosaic_install.text.data.identity import identity, names
from mosaic_install.text.data.spans import Data, fingerprint


def labels(parent: Node) -> list[str]:
    """What each child is known by: its key, or what it means."""
    return [_label(parent, child) for child in parent.children]


def pair(base: Node, side: Node, taken: set[str]) -> Pairs:
    """A key is not followed to a new name that is `taken` on the other side."""
    old, now = base.children, side.children
    groups: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for column, parent in enumerate((base, side)):
        for index, label in enumerate(labels(parent)):
            groups[label][column].append(index)
    pairs = {ours[0]: olds[0] for olds, ours in groups.values() if len(olds) == len(ours) == 1}
    if any(len(indexes) > 1 for group in groups.values() for indexes in group):
        _pair_namesakes(old, now, list(groups.values()), pairs)

    def is_renamed(i: int, j: int) -> bool:
        if side.is_list or now[j].is_table_item:
            return old[i].key == now[j].key and _is_same_record(old[i].data, now[j].data)
        return now[j].key not in taken and _is_same_map(old[i], now[j])

    for gone, come in unpaired_runs(pairs, len(old), len(now)):
        pairs |= sole_matches(gone, come, is_renamed)
    return pairs


def _label(parent: Node, child: Node) -> str:
    if not parent.is_list and not child.is_table_item:
        return child.key
    data = child.data
    name = identity(child.table[-1] if child.table else parent.key, data)
    if not name and isinstance(data, dict) and data:
        key, first = next(iter(data.items()))
        name = f"{key}={first if isinstance(first, str) else ''}"
    return child.key + (name or fingerprint(data))


def _pair_namesakes(
    old: tuple[Node, ...],
    now: tuple[Node, ...],
    groups: list[tuple[list[int], list[int]]],
    pairs: Pairs,
) -> None:
    """Items with one label are told apart by all that they hold."""
    before, after = ([node.key + fingerprint(node.data) for node in side] for side in (old, now))
    used = set(pairs.values())
    pairs |= {j: i for i, j in kept(before, after).items() if j not in pairs and i not in used}
    for least_shared in (1, 0.75, 0.5):

        def is_alike(i: int, j: int, least: float = least_shared) -> bool:
            return _shared_part(old[i].data, now[j].data) >= least

        used = set(pairs.values())
        for olds, ours in groups:
            gone, come = [i for i in olds if i not in used], [j for j in ours if j not in pairs]
            pairs |= sole_matches(gone, come, is_alike)


def _is_same_map(old: Node, now: Node) -> bool:
    """Whether a map only has a new key. A list's key says what its items mean, so it has none."""
    if not isinstance(old.data, dict) or not old.data or bool(old.table) != bool(now.table):
        return False
    if verdict_in(old.key) != verdict_in(now.key):
        return False
    return old.data == now.data or _is_mostly_same(old.data, now.data)


def _is_same_record(old: Data, now: Data) -> bool:
    """Whether a record with another label is the old one renamed, and not one in its place."""
    if not isinstance(old, dict) or not isinstance(now, dict):
        return False
    was, has = names(old), names(now)
    if not was and not has:
        return old == now or _is_mostly_same(old, now)
    differing = [key for key in was if key in has and was[key] != has[key]]
    keeps_a_name = any(was[key] == has.get(key) for key in was)
    if not differing:
        return keeps_a_name or old.items() <= now.items()
    key = differing[0]
    if {**old, key: ""} != {**now, key: ""}:
        return keeps_a_name and _is_mostly_same(old, now)
    fewer, more = sorted((_words(was[key]), _words(has[key])), key=len)
    return keeps_a_name or (bool(fewer) and fewer <= more)


def _words(name: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", name.lower())}


def _is_mostly_same(old: Data, now: Data) -> bool:
    return _shared_part(old, now) >= 0.75


def _shared_part(one: Data, other: Data) -> float:
    """How much of the larger value the smaller has too, from 0 to 1."""
    ours, theirs = Counter(_leaves(one, "")), Counter(_leaves(other, ""))
    return (ours & theirs).total() / max(ours.total(), theirs.total(), 1)


def _leaves(data: Data, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(data, str):
        yield path, data
    elif isinstance(data, dict):
        for key, value in data.items():
            yield from _leaves(value, f"{path}.{key}")
    else:
        for item in data:
            yield from _leaves(item, path)
