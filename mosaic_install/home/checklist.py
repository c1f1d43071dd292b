"""The files that a legacy migration leaves for one review."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from mosaic_install.home.files import is_inside
from mosaic_install.home.items import parked
from mosaic_install.home.paths import CHECKLIST, REVIEW, is_own
from mosaic_install.home.record import damaged
from mosaic_install.home.view import Home

UNREVIEWED = "unreviewed"
"""The kind of the open item that stands for all of them."""


class Listed(NamedTuple):
    """A file on the checklist."""

    path: str
    kind: Literal[
        "parked",  # the release's file has taken its place
        "stranded",  # text in a folder that the framework has left
        "leftover",  # a piece of the old layout, which nothing reads
    ]
    origin: str
    """Where it lay in the legacy home."""
    belongs_at: str | None
    """The shipped file that replaces a parked one, or the place for a stranded one that is kept."""


def migrated_framework(home: Home) -> str | None:
    """The name of the framework whose old layout the checklist is about."""
    installs = home.record.installs.items()
    return next((name for name, install in installs if "legacy" in install.manifest), None)


def listed(home: Home) -> list[Listed]:
    """What is still to review. A file that the user has deleted is not."""
    if migrated_framework(home) is None:
        return []
    found = [
        Listed(path, "parked", note.legacy_path, note.about)
        for path, note in parked(home).items()
        if note.legacy_path
    ]
    found += (
        Listed(path, "stranded" if place else "leftover", path, place)
        for path, place in left_in_place(home).items()
        if not home.record.entry(path)
    )
    return [each for each in sorted(found) if home.has(each.path)]


def left_in_place(home: Home) -> Mapping[str, str | None]:
    """The stranded files, each with its place if it is kept, and the leftovers."""
    files = in_conflict(home) or (home.json(CHECKLIST) if home.has(CHECKLIST) else {})
    paths = [*files, *(place for place in files.values() if place is not None)]
    if not all(isinstance(path, str) and is_inside(path) and not is_own(path) for path in paths):
        raise damaged(home.place(CHECKLIST), "it does not list files in the home")
    return files


def in_conflict(home: Home) -> dict[str, str | None]:
    """The rows of both sides, if two clones have each reviewed a part and git left a conflict."""
    data = home.data(CHECKLIST) or b""
    if not data.startswith(b"<<<<<<< ") and b"\n<<<<<<< " not in data:
        return {}
    rows = (line.removesuffix(b",") for line in data.splitlines() if line.startswith(b' "'))
    try:
        return dict(json.loads(b"{%b}" % b",".join(rows)))
    except ValueError as error:
        raise damaged(home.place(CHECKLIST), str(error)) from None


def within(files: Sequence[Listed], path: str) -> list[Listed]:
    """The files that a path names: one of them, what replaces a parked one, or a folder."""
    if path == REVIEW:
        return list(files)
    return [
        file
        for file in files
        if path == file.path
        or (file.kind == "parked" and path in (file.origin, file.belongs_at))
        or any(name.startswith(f"{path}/") for name in (file.path, file.origin))
    ]
