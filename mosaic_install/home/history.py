"""The history: a file for each run, holding the hash of the one before, and a head."""

from collections.abc import Iterator
from hashlib import sha256

from mosaic_install.errors import MosaicError
from mosaic_install.home.codec.history import dump_head, dump_run, parse_head, parse_run
from mosaic_install.home.paths import HEAD, HISTORY
from mosaic_install.home.run import Head, Run
from mosaic_install.home.view import Home

TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


def head(home: Home) -> Head:
    fields = home.json(HEAD)
    if not fields:
        names = (name.removesuffix(".json") for name in home.names(HISTORY))
        return Head(max((int(name) for name in names if name.isdecimal()), default=0), "", [], [])
    try:
        return parse_head(fields)
    except (KeyError, TypeError, ValueError):
        raise MosaicError(
            "damaged-history", f"{home.place(HEAD)} is damaged. Delete it, then run this again."
        ) from None


def files_adding(run: Run, last: Head) -> dict[str, bytes]:
    """The files that add a run to the history: its entry, and the new head."""
    entry = dump_run(run._replace(previous=last.hash))
    new = last._replace(number=run.number, hash=sha256(entry).hexdigest())
    return {_path(run.number): entry, HEAD: dump_head(new)}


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
        run = parse_run(data)
        yield run
        expected = run.previous


def verify(home: Home) -> int:
    """Check the whole chain, and return its length."""
    length = sum(1 for _ in runs(home))
    if home.has(_path(length + 1)):
        raise _broken(home, HEAD, f"ends before run {length + 1}")
    return length


def _path(number: int) -> str:
    return f"{HISTORY}/{number:06}.json"


def _broken(home: Home, path: str, cause: str) -> MosaicError:
    return MosaicError(
        "damaged-history",
        f"{home.place(path)} {cause}, so the history cannot be trusted from there back. "
        "Restore it from a backup, or copy what you need from the snapshots by hand.",
    )
