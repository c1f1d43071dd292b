"""The journal as `.mosaic/local/journal`: a line with a checksum, then JSON."""

import json
from typing import Any

from mosaic_install.errors import MosaicError
from mosaic_install.home.codec.effects import (
    effects_from_json,
    effects_to_json,
    fingerprint_from_json,
    fingerprint_to_json,
)
from mosaic_install.home.files import digest
from mosaic_install.home.journal import Journal, Kind, Rename
from mosaic_install.home.locate import command_line
from mosaic_install.home.paths import JOURNAL, LOCAL, UNDO_PREFIX
from mosaic_install.home.site import Site

FORMAT = 1

_BULK = ["bulk", 0, None]
"""Stored in place of a fingerprint for what is moved whole and never compared."""


def dump_journal(journal: Journal) -> bytes:
    fields = {
        "stage": journal.site.path(journal.stage),
        "steps": [_row(journal.site, rename) for rename in journal.renames],
        "effects": effects_to_json(journal.effects),
    }
    if journal.closed:
        fields["closed"] = sorted(journal.closed)
    body = json.dumps(fields).encode()
    return _heading(body) + b"\n" + body


def load_journal(site: Site) -> Journal | None:
    location = site.place(JOURNAL)
    try:
        with open(location, "rb") as stream:
            heading, _, body = stream.read().partition(b"\n")
    except (FileNotFoundError, NotADirectoryError):
        return None
    if heading != _heading(body):
        raise MosaicError(
            "damaged-journal",
            f"{location} is damaged, or from another version of mosaic. Copy "
            f"{site.place(LOCAL)}, whose stage-* holds the old files, then delete the journal "
            f"and run `{command_line(site, 'doctor')}`.",
        )
    fields = json.loads(body)
    real = site.real()
    return Journal(
        site=real,
        stage=real.place(fields["stage"]),
        renames=[_rename(real, row) for row in fields["steps"]],
        effects=effects_from_json(fields["effects"]),
        closed=frozenset(fields.get("closed", ())),
    )


def _heading(body: bytes) -> bytes:
    return f"mosaic journal {FORMAT} {digest(body)}".encode()


def _row(site: Site, rename: Rename) -> list[Any]:
    before, after = fingerprint_to_json(rename.before), fingerprint_to_json(rename.after)
    if rename.kind == "bases" or rename.is_folder:
        before = _BULK if rename.removes else None
        after = _BULK if rename.adds else None
    place, stem = site.path(rename.place), site.path(rename.stem)
    return [rename.path, place, before, after, rename.is_own, stem]


def _rename(site: Site, row: list[Any]) -> Rename:
    path, place, before, after, own, stem = row
    is_bulk = _BULK in (before, after)
    return Rename(
        kind=_kind(path, own, is_bulk),
        path=path,
        place=site.place(place),
        removes=before is not None,
        adds=after is not None,
        before=fingerprint_from_json(before) if before and not is_bulk else None,
        after=fingerprint_from_json(after) if after and not is_bulk else None,
        stem=site.place(stem),
    )


def _kind(path: str, own: bool, is_bulk: bool) -> Kind:
    if own:
        return "bases" if is_bulk else "own file"
    if is_bulk:
        return "undo data" if path.startswith(UNDO_PREFIX) else "snapshot"
    return "file"
