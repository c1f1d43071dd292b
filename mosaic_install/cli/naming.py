"""Many files in few words."""

import posixpath
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

_Thing = TypeVar("_Thing")
_Key = TypeVar("_Key", bound=Hashable)


def grouped(things: Iterable[_Thing], key: Callable[[_Thing], _Key]) -> dict[_Key, list[_Thing]]:
    groups: dict[_Key, list[_Thing]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return groups


def by_folder(paths: Sequence[str], width: int) -> list[str]:
    """The paths, if they fit in about `width` columns. If not, those in a folder are counted."""
    if len(", ".join(paths)) <= width:
        return list(paths)
    folders = list(grouped(dict.fromkeys(paths), lambda path: path.partition("/")[0]).values())
    names = [_counted(held) for held in folders]
    if len(", ".join(names)) > width:  # naming every top folder tells more than one deep one
        names = [_counted(held, top=True) for held in folders]
    shown = _how_many_fit(names, width)
    rest = sum(map(len, folders[shown:]))
    return [*names[:shown], f"{rest} more"] if rest else names


def first_few(names: Sequence[str], width: int) -> list[str]:
    shown = _how_many_fit(names, width)
    return [*names[:shown], f"{len(names) - shown} more"] if names[shown:] else list(names)


def _counted(paths: Sequence[str], top: bool = False) -> str:
    if len(paths) == 1:
        return paths[0]
    folder = posixpath.commonpath(paths).rstrip("/")
    if top:
        folder = folder.partition("/")[0] or folder  # an absolute one stays whole
    return f"{len(paths)} in {folder}/"


def _how_many_fit(names: Sequence[str], width: int) -> int:
    """At least one. Unless all do, room is left to count the rest."""
    if len(", ".join(names)) <= width:
        return len(names)
    room = width - len("999 more")
    for index, name in enumerate(names):
        room -= len(name) + len(", ")
        if room < 0:
            return max(index, 1)
    return len(names)


def versions(old: str | None, new: str | None, stays: bool) -> str:
    """`1 -> 2`. Of a framework that stays, the old version alone would read as the new one."""
    if old and stays:
        new = new or "unversioned"
    return " -> ".join(dict.fromkeys(filter(None, (old, new))))
