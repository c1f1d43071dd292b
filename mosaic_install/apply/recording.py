"""The files that hold a Plan's record: the committed ones, and this machine's. Writes nothing."""

from typing import NamedTuple

from mosaic_install.home.codec.record import dump_record
from mosaic_install.home.codec.shared import (
    MARKER,
    dump_shared,
    install_path,
    shared_texts,
    texts_path,
)
from mosaic_install.home.files import Blob, digest
from mosaic_install.home.paths import (
    ATTRIBUTES,
    BASES,
    KEPT_SUFFIX,
    LOCAL,
    LOCAL_RECORD,
    LOCAL_TEXTS,
    RECORD,
    kept_path,
)
from mosaic_install.home.record import Record
from mosaic_install.home.view import Home
from mosaic_install.opening.stored import install_paths

_ATTRIBUTES = b"* -text -ident -filter\n*.texts -diff linguist-generated\n"
"""Git must not touch the line ends, since texts are found by length and digest. A review has no
use for them either: their digests are in the JSON, and their changes in the live files."""


class RecordFiles(NamedTuple):
    """By path. None removes a file."""

    small: dict[str, bytes | None]
    packs: dict[str, list[Blob] | None]


def record_files(home: Home, record: Record) -> RecordFiles:
    """A framework whose committed file stays as it is keeps its texts untouched too."""
    small: dict[str, bytes | None] = dict.fromkeys(install_paths(home))
    packs: dict[str, list[Blob] | None] = {BASES: None, **dict.fromkeys(map(texts_path, small))}
    packs |= {f"{LOCAL}/{name}": None for name in home.names(LOCAL) if name.endswith(KEPT_SUFFIX)}
    digests = {}
    for name, install in record.installs.items():
        path, data = install_path(name), dump_shared(install)
        small[path], digests[path] = data, digest(data)
        committed, kept = texts_path(path), kept_path(texts_path(path))
        if data != home.data(path) or home.stored.is_repaired:
            packs[committed] = packs[kept] = shared_texts(install)
            continue
        del packs[committed]
        if home.stored.is_current and kept in packs:
            del packs[kept]
        else:
            packs[kept] = shared_texts(install)
    small[RECORD] = MARKER if record.installs else None
    small[ATTRIBUTES] = _ATTRIBUTES if record.installs else None
    small[LOCAL_RECORD] = dump_record(record, digests)
    packs[LOCAL_TEXTS] = _local_texts(record) or None
    return RecordFiles(small, packs)


def _local_texts(record: Record) -> list[Blob]:
    """Every text of each file that is filled in or ignored."""
    entries = (entry for install in record.installs.values() for entry in install.entries())
    texts = (text for entry in entries if entry.has_local_text for text in entry.texts())
    return list(dict.fromkeys(texts))
