"""The record in `.mosaic/`: what is installed, and the text that each file started from.

It is the same on every machine for the same release and answers, so it is safe to commit.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, get_args

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, digest, is_inside

FORMAT = 1
STATE = ".mosaic/state.json"
BASES = ".mosaic/bases"
LOCAL = ".mosaic/local"

Owner = Literal["framework", "generated", "seeded", "user", "private"]
OWNERS: tuple[Owner, ...] = get_args(Owner)
REPLACED: tuple[Owner, ...] = ("framework", "generated")

Waiting = Literal["conflict", "unknown-base", "taken", "script", "blocked"]
"""Why a file has not received the installed release's text."""


class Entry(NamedTuple):
    """One managed file."""

    owner: Owner
    shipped: Blob
    """The installed release's text, rendered."""
    base: Blob | None
    """The shipped text that the live file descends from. None when that is unknown."""
    executable: bool = False
    overrides: str | None = None
    waiting: Waiting | None = None
    at: str | None = None
    """The file's old path, while it waits to move."""
    claimed: bool = False
    """The user chose their own copy of this framework file, so it is merged like a seeded one."""
    past: tuple[str, ...] = ()
    """Marks of the text that earlier releases shipped here, so it is never taken for the user's."""

    @property
    def replaced(self) -> bool:
        return self.owner in REPLACED and not self.claimed

    @property
    def treated_as(self) -> Owner:
        return "seeded" if self.claimed else self.owner

    def wait(self, why: Waiting) -> "Entry":
        """A base that is only a guess must not pass for a sure one when the reason changes."""
        guessed = self.waiting == "unknown-base" != why
        return self._replace(waiting=why, base=None if guessed else self.base)


class State(NamedTuple):
    name: str | None
    version: str | None
    source: Mapping[str, Any]
    """Where the release came from, as far as that holds on every machine."""
    manifest: Mapping[str, Any]
    """The release's manifest as plain data, so that nothing but an upgrade needs the source."""
    answers: Mapping[str, str]
    moved: Mapping[str, str | None]
    """The paths that the framework's migrations have moved or removed."""
    leftovers: Mapping[str, str]
    """Files left at an old path until the user decides, each with its successor."""
    files: Mapping[str, Entry]

    def blobs(self) -> dict[str, Blob]:
        """Every text that the record holds, by digest, in a fixed order."""
        found: dict[str, Blob] = {}
        for path in sorted(self.files):
            entry = self.files[path]
            found.setdefault(entry.shipped.digest, entry.shipped)
            if entry.base:
                found.setdefault(entry.base.digest, entry.base)
        return found


class Bases:
    """The file of recorded texts: `DIGEST SIZE`, a newline, the bytes and a newline, repeated.

    One file costs one flush however many texts it holds.
    """

    def __init__(self, location: str) -> None:
        self._location = location
        self._places: dict[str, tuple[int, int]] | None = None

    def read(self, wanted: str) -> bytes:
        try:
            if self._places is None:
                self._stream = open(self._location, "rb", buffering=0)  # noqa: SIM115
                self._places = dict(self._scan())
            offset, size = self._places[wanted]
            self._stream.seek(offset)
            data = self._stream.read(size)
        except (FileNotFoundError, KeyError, ValueError):
            raise damaged(self._location, "a recorded text is missing") from None
        if digest(data) != wanted:
            raise damaged(self._location, "a recorded text has been altered")
        return data

    def _scan(self) -> Iterator[tuple[str, tuple[int, int]]]:
        offset = 0
        while header := self._stream.read(64).partition(b"\n")[0]:
            name, size = header.split()
            if not size.isdigit():
                raise ValueError(size)
            yield name.decode(), (offset + len(header) + 1, int(size))
            offset = self._stream.seek(offset + len(header) + int(size) + 2)

    def close(self) -> None:
        """Let go of the file, which Windows cannot replace while it is open."""
        if self._places is not None:
            self._stream.close()
            self._places = None


def dump_bases(state: State) -> Iterator[bytes]:
    """The file of recorded texts, piece by piece, so that it never sits in memory whole."""
    for name, blob in state.blobs().items():
        data = blob.read()
        yield b"%s %d\n%s\n" % (name.encode(), len(data), data)


def dump(state: State) -> bytes:
    """The record as JSON, with a line for each file so that its diffs are readable."""
    head = {"format": FORMAT, **state._asdict()}
    del head["files"]
    rows = (f"  {json.dumps(p)}: {_row(state.files[p])}" for p in sorted(state.files))
    opening = json.dumps(head, indent=1, sort_keys=True).removesuffix("\n}")
    return (opening + ',\n "files": {\n' + ",\n".join(rows) + "\n }\n}\n").encode()


def _row(entry: Entry) -> str:
    if entry.base == entry.shipped and not any(entry[3:]):  # most rows, and far quicker so
        return f'{{"owner": "{entry.owner}", "shipped": "{entry.shipped.digest}"}}'
    row: dict[str, Any] = {"owner": entry.owner, "shipped": entry.shipped.digest}
    if entry.base != entry.shipped:
        row["base"] = entry.base and entry.base.digest
    rest = zip(Entry._fields[3:], entry[3:], strict=True)
    return json.dumps(row | {key: value for key, value in rest if value})


def parse(data: bytes, fetch: Callable[[str], bytes], location: str) -> State:
    """Read a record whose texts come from `fetch`."""
    try:
        record = json.loads(data)
        if (found := record.pop("format")) > FORMAT:
            raise MosaicError(
                "newer-home",
                f"{location} has format {found}, and this mosaic reads up to {FORMAT}. "
                "Install the newer mosaic that wrote it.",
            )
        files = {path: _entry(row, fetch) for path, row in record.pop("files").items()}
        state = State(files=files, **record)
        _check(state)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise damaged(location, f"{type(error).__name__}: {error}") from error
    return state


def _entry(row: dict[str, Any], fetch: Callable[[str], bytes]) -> Entry:
    shipped = Blob(row.pop("shipped"), fetch)
    if row["owner"] not in OWNERS or not str.isalnum(shipped.digest):
        raise ValueError(f"bad entry {row}")
    if len(row) == 1:
        return Entry(row["owner"], shipped, shipped)
    base = row.pop("base", shipped.digest)
    past = tuple(row.pop("past", ()))
    entry = Entry(shipped=shipped, base=base and Blob(base, fetch), past=past, **row)
    if entry.waiting not in (None, *get_args(Waiting)):
        raise ValueError(f"bad entry {row}")
    return entry


def _check(state: State) -> None:
    """A record can arrive through a dotfiles repo, so none of its paths is taken on trust."""
    paths = [*state.files, *state.leftovers.keys(), *state.leftovers.values()]
    paths += (path.removesuffix("/") for path in state.moved.keys())  # noqa: SIM118
    paths += (entry.at for entry in state.files.values() if entry.at)
    paths += (entry.overrides for entry in state.files.values() if entry.overrides)
    for path in paths:
        if not is_inside(path):
            raise ValueError(f"{path} leads out of the home")
    texts = [state.name or "", state.version or "", *state.answers.values()]
    tables = [state.source, state.manifest]
    if not all(isinstance(t, str) for t in texts) or not all(isinstance(t, dict) for t in tables):
        raise TypeError("a value has the wrong type")


def damaged(location: str, cause: str) -> MosaicError:
    return MosaicError(
        "damaged-state",
        f"{location} is damaged ({cause}). Restore it from your dotfiles, or move the .mosaic "
        "folder aside and run `mosaic upgrade` to adopt the home again.",
    )
