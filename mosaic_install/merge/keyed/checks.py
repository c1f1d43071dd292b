"""Check a merged file against the data of its three versions, however it was put together."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mosaic_install.merge.pieces import Piece, changed, surplus

Rule = Callable[[Any, Any, Any, Any], bool]
"""A test of the base's, the user's, the release's and the merged value of one key."""

_ABSENT = object()


def hold(rules: Sequence[Rule], versions: tuple[Any, ...]) -> bool:
    try:
        return all(rule(*values) for values in _leaves(versions) for rule in rules)
    except RecursionError:
        return False


def doubles_no_item(*values: Any) -> bool:
    """Both sides may have added one item to a list, each in another place."""
    if not all(isinstance(value, list) for value in values):
        return True
    base, mine, new, merged = (Counter(map(repr, value)) for value in values)
    return all(merged[item] == 1 for item in surplus(base, mine, new, merged))


def keeps_a_new_key(base: Any, mine: Any, new: Any, merged: Any) -> bool:
    """A key's line may have landed under a table that the other side opened above it."""
    return not (base is merged is _ABSENT) or mine is new is _ABSENT


def follows_the_change(base: Any, mine: Any, new: Any, merged: Any) -> bool:
    """A value is that of the side that changed it. Only lists and texts can hold both changes."""
    if mine == base or new in (base, mine):
        return bool(merged == changed(base, mine, new))
    return type(mine) is type(new) is type(merged) and isinstance(merged, list | str)


def doubles_a_comment(base: str, mine: str, new: str, pieces: list[Piece]) -> bool:
    """A comment travels with the key below it, and each side may have put another key there."""
    settled = "".join(piece for piece in pieces if isinstance(piece, str))
    return any(line.strip("#/-= ") for line in surplus(*map(_comments, (base, mine, new, settled))))


def _comments(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line.startswith(("#", "//"))]


def _leaves(versions: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    base, *others = versions
    if not all(isinstance(value, dict) for value in others):
        yield versions
        return
    maps = (base if isinstance(base, dict) else {}, *others)
    for key in {key for side in maps for key in side}:
        yield from _leaves(tuple(side.get(key, _ABSENT) for side in maps))
