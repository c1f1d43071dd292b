"""Merge a list that is written as one text, as in `tools: Read, Grep`."""

from mosaic_install.merge import order
from mosaic_install.merge.keyed.tree import Node
from mosaic_install.text.data.identity import comma_items


def merge_comma_list(base: Node, mine: Node, new: Node) -> str | None:
    """The user's entry with both sides' items. None if it is no such list, or they disagree."""
    sides = []
    for node in (base, mine, new):
        items = comma_items(mine.key, node.data) if isinstance(node.data, str) else None
        if not items:
            return None
        sides.append(dict.fromkeys(items))
    old, ours, theirs = sides
    if any(p.dropped and p.mine != p.new for p in order.places(old, ours, theirs)):
        return None
    names = order.merged_order(old, ours, theirs, lambda _ours, _theirs: False)
    merged = [name for name in names if name not in old or (name in ours and name in theirs)]
    before, value, after = mine.text.rpartition(str(mine.data))
    separator = _separator(value, ours) or _separator(str(new.data), theirs) or ", "
    return before + separator.join(merged) + after if value and merged else None


def _separator(value: str, items: dict[str, None]) -> str:
    """What stands between the first two items, if there are two."""
    first, *others = items
    return value.removeprefix(first).partition(others[0])[0] if others else ""
