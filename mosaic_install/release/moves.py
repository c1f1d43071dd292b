"""Following a path through the moves that migrations state."""

from collections.abc import Iterable, Mapping

from mosaic_install.release.migrations import moved_path

Move = tuple[str, str]
"""A file's or a folder's old path and its new one."""


def stated_moves(moved: Mapping[str, str | None]) -> list[Move]:
    """The moves among the paths that a release's migrations have moved or removed."""
    return [(old, new) for old, new in moved.items() if new]


def after_moves(path: str, moves: Iterable[Move]) -> str:
    for old, new in moves:
        path = moved_path(path, old, new) or path
    return path


def former_paths(path: str, moves: Iterable[Move]) -> set[str]:
    """The paths that a file may have had before any of these moves."""
    return set(filter(None, (moved_path(path, new, old) for old, new in moves)))
