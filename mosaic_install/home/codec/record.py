"""The record as `.mosaic/state.json`."""

import json
from collections.abc import Callable
from typing import Any, get_args

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, is_inside
from mosaic_install.home.record import OWNERS, Entry, Install, Record, Waiting, damaged

FORMAT = 1

Fetch = Callable[[str], bytes]
"""Gives the text that has a digest."""

_ENTRY_KEYS = {"owner", "shipped", "base", "executable", "overrides", "waiting", "at"}
_ENTRY_KEYS |= {"claimed", "past"}


def dump_record(record: Record) -> bytes | None:
    """JSON with a line for each file, so that its diffs are readable. None if it is empty."""
    install = record.install
    if install is None:
        return None
    head = {
        "format": FORMAT,
        "name": install.name,
        "version": install.version,
        "source": install.source,
        "manifest": install.manifest,
        "answers": install.answers,
        "moved": install.moved,
        "leftovers": install.leftovers,
    }
    rows = (f"  {json.dumps(path)}: {_row(install.files[path])}" for path in sorted(install.files))
    opening = json.dumps(head, indent=1, sort_keys=True).removesuffix("\n}")
    return (opening + ',\n "files": {\n' + ",\n".join(rows) + "\n }\n}\n").encode()


def _row(entry: Entry) -> str:
    if entry == Entry(entry.owner, entry.shipped, entry.shipped):  # most rows, and far quicker so
        return f'{{"owner": "{entry.owner}", "shipped": "{entry.shipped.digest}"}}'
    row: dict[str, Any] = {"owner": entry.owner, "shipped": entry.shipped.digest}
    if entry.base != entry.shipped:
        row["base"] = entry.base.digest if entry.base else None
    optional = {
        "executable": entry.executable,
        "overrides": entry.overrides,
        "waiting": entry.waiting,
        "at": entry.at,
        "claimed": entry.claimed,
        "past": entry.past,
    }
    return json.dumps(row | {key: value for key, value in optional.items() if value})


def parse_record(data: bytes, fetch: Fetch, location: str) -> Record:
    try:
        fields = json.loads(data)
        if fields["format"] > FORMAT:
            raise MosaicError(
                "newer-home",
                f"{location} has format {fields['format']}, and this mosaic reads up to {FORMAT}. "
                "Install the newer mosaic that wrote it.",
            )
        install = Install(
            name=fields["name"],
            version=fields["version"],
            source=fields["source"],
            manifest=fields["manifest"],
            answers=fields["answers"],
            moved=fields["moved"],
            leftovers=fields["leftovers"],
            files={path: _entry(row, fetch) for path, row in fields["files"].items()},
        )
        _check(install)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise damaged(location, f"{type(error).__name__}: {error}") from error
    return Record.of(install)


def _entry(row: dict[str, Any], fetch: Fetch) -> Entry:
    shipped = Blob(row["shipped"], fetch)
    if row["owner"] not in OWNERS or not str.isalnum(shipped.digest):
        raise ValueError(f"bad entry {row}")
    if len(row) == 2:
        return Entry(row["owner"], shipped, shipped)
    if row.keys() - _ENTRY_KEYS or row.get("waiting") not in (None, *get_args(Waiting)):
        raise ValueError(f"bad entry {row}")
    base = row.get("base", shipped.digest)
    return Entry(
        owner=row["owner"],
        shipped=shipped,
        base=Blob(base, fetch) if base else None,
        executable=row.get("executable", False),
        overrides=row.get("overrides"),
        waiting=row.get("waiting"),
        at=row.get("at"),
        claimed=row.get("claimed", False),
        past=tuple(row.get("past", ())),
    )


def _check(install: Install) -> None:
    """A record can arrive through a dotfiles repo, so none of its paths is taken on trust."""
    paths = [*install.files, *install.leftovers.keys(), *install.leftovers.values()]
    paths += (path.removesuffix("/") for path in install.moved.keys())  # noqa: SIM118
    paths += (entry.at for entry in install.files.values() if entry.at)
    paths += (entry.overrides for entry in install.files.values() if entry.overrides)
    for path in paths:
        if not is_inside(path):
            raise ValueError(f"{path} leads out of the home")
    texts = [install.name or "", install.version or "", *install.answers.values()]
    tables = [install.source, install.manifest]
    if not all(isinstance(t, str) for t in texts) or not all(isinstance(t, dict) for t in tables):
        raise TypeError("a value has the wrong type")
