"""The history: a file for each run, holding the hash of the one before, and a head."""

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.paths import HEAD, LOCAL
from mosaic_install.home.view import Home

FOLDER = f"{LOCAL}/history"
KEPT = 10
MILESTONES = ("upgrade", "doctor", "uninstall", "init")
"""The commands that a rollback goes back to when no snapshot is named."""
RECOVERY = "recovery"
"""The command of a run that completes the one before it, for files edited after a crash."""


class Run(NamedTuple):
    number: int
    time: str
    command: str
    old: str | None
    new: str | None
    """The versions left and reached."""
    files: int
    snapshot: str | None
    seal: str | None
    """The digest of the snapshot's index."""
    migration: bool
    undoes: int | None
    """For a rollback, the earliest run that it undid."""
    previous: str = ""


class Kept(NamedTuple):
    """A snapshot that will be pruned in its turn."""

    name: str
    seal: str
    command: str


class Head(NamedTuple):
    """Names the last run, so that its loss shows and no run needs to read the others."""

    number: int
    hash: str
    snapshots: list[Kept]
    """Oldest first."""


def head(home: Home) -> Head:
    fields = home.json(HEAD)
    if not fields:
        names = (name.removesuffix(".json") for name in home.names(FOLDER))
        return Head(max((int(name) for name in names if name.isdecimal()), default=0), "", [])
    try:
        snapshots = [Kept(*map(str, row)) for row in fields["snapshots"]]
        return Head(int(fields["number"]), str(fields["hash"]), snapshots)
    except (KeyError, TypeError, ValueError):
        raise MosaicError(
            "damaged-history", f"{home.root}/{HEAD} is damaged. Delete it, then run this again."
        ) from None


def extend(last: Head, run: Run) -> tuple[dict[str, bytes], list[Kept]]:
    """The files that add a run to the history, and the snapshots that it pushes out."""
    entry = json.dumps(run._replace(previous=last.hash)._asdict()).encode() + b"\n"
    snapshots = [kept for kept in last.snapshots if kept.name != run.snapshot]
    if run.snapshot and run.seal and not run.migration:
        snapshots.append(Kept(run.snapshot, run.seal, run.command))
    # However many small runs follow it, the last upgrade can still be undone.
    spared = [kept for kept in snapshots if kept.command in MILESTONES][-1:]
    pruned = [kept for kept in snapshots[:-KEPT] if kept not in spared]
    new = Head(run.number, sha256(entry).hexdigest(), [k for k in snapshots if k not in pruned])
    return {_path(run.number): entry, HEAD: json.dumps(new._asdict()).encode() + b"\n"}, pruned


def runs(home: Home) -> Iterator[Run]:
    """The runs, newest first. Raises on reaching one that is missing or altered."""
    last = head(home)
    expected = last.hash
    for number in range(last.number, 0, -1):
        data = home.data(_path(number))
        if not expected:
            raise _broken(home, HEAD, f"was lost after run {number}")
        if data is None or sha256(data).hexdigest() != expected:
            raise _broken(home, _path(number), "is missing" if data is None else "has been altered")
        run = Run(**json.loads(data))
        yield run
        expected = run.previous


def verify(home: Home) -> int:
    """Check the whole chain, and return its length."""
    length = sum(1 for _ in runs(home))
    if home.has(_path(length + 1)):
        raise _broken(home, HEAD, f"ends before run {length + 1}")
    return length


def _path(number: int) -> str:
    return f"{FOLDER}/{number:06}.json"


def _broken(home: Home, path: str, cause: str) -> MosaicError:
    return MosaicError(
        "damaged-history",
        f"{home.root}/{path} {cause}, so the history cannot be trusted from there back. "
        "Restore it from a backup, or copy what you need from the snapshots by hand.",
    )
