"""A run as the history holds it, and the head that names the last one."""

from typing import Literal, NamedTuple

Role = Literal[
    "milestone",  # a rollback with no snapshot named goes back to the last of these
    "rollback",
    "recovery",  # completes the run before it, for files edited after a crash
    "choices",  # the user's choices, among which may be words that they typed
    "own words",  # all that it wrote is the user's own words
    "minor",
]


class Run(NamedTuple):
    number: int
    time: str
    command: str
    """What the user is told that it was. Only `role` decides anything."""
    role: Role
    old: str | None
    new: str | None
    """The versions left and reached."""
    files: int
    """How many its report counted."""
    snapshot: str | None
    seal: str | None
    """The digest of the snapshot's index."""
    migration: bool
    undoes: int | None
    """For a rollback, the earliest run that it undid."""
    framework: str | None = None
    """The name of a home's only framework. In a home of several, the versions have the names."""
    previous: str = ""
    """The hash of the entry before."""


class Prunable(NamedTuple):
    """A snapshot that will be pruned in its turn."""

    name: str
    seal: str
    command: str
    role: Role


class UndoData(NamedTuple):
    """What a rollback needs of a pruned snapshot, kept so that older ones stay within reach."""

    seal: str
    size: int


class Head(NamedTuple):
    """Names the last run, so that its loss shows and no run needs to read the others."""

    number: int
    hash: str
    snapshots: list[Prunable]
    undo_data: list[UndoData]
    """Both lists have the oldest first."""
