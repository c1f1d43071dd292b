"""Reading the record: from this machine's whole copy, unless git has since brought another."""

import os
import re
from collections.abc import Mapping
from typing import Any

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.codec.bases import Bases
from mosaic_install.home.codec.record import parse_fields, parsing, record_from_json
from mosaic_install.home.codec.shared import (
    Shared,
    install_path,
    parse_shared,
    shared_texts,
    texts_path,
)
from mosaic_install.home.files import Obstacle, digest, is_dropping
from mosaic_install.home.paths import INSTALL_SUFFIX, LOCAL_RECORD, OWN_FOLDER, RECORD
from mosaic_install.home.record import Install, Record, Stored, damaged
from mosaic_install.home.unknown import UNKNOWN_TEXT, is_unknown
from mosaic_install.home.view import Home

CONFLICTED = "conflicted-record"
"""The kind of error that `doctor` can repair."""
CONFLICT_MARKER = re.compile(rb"^<{7,} .*\n(?s:.*?)^={7,}\r?\n(?s:.*?)^>{7,} ", re.MULTILINE)


def load_record(home: Home) -> Stored:
    paths = install_paths(home)
    if not paths and _has_no_marker(home):
        return Stored(Record({}), is_current=home.data(LOCAL_RECORD) is None)
    marker = home.data(RECORD)
    texts = {path: home.data(path) or b"" for path in paths}
    for path, data in {RECORD: marker or b"", **texts}.items():
        if b"<<<<<<< " in data and CONFLICT_MARKER.search(data):
            raise conflicted(home, path, "holds a conflict that git left")
    if marker is None:
        raise conflicted(home, RECORD, "is missing")
    fields = parse_fields(marker, home.place(RECORD))
    if fields["format"] < 2:
        if paths:
            raise conflicted(home, RECORD, f"is from an older mosaic than {paths[0]}")
        return Stored(_parsed(home, fields, RECORD), is_current=False, is_format_1=True)

    local, goes_with = load_local(home)
    is_unchanged = goes_with == {path: digest(data) for path, data in texts.items()}
    is_whole = is_unchanged and not lacks_anything(local)
    if is_whole and not any(_is_newer(home, texts_path(path)) for path in paths):
        return Stored(local)
    # Reading the committed files also checks their texts, which something may have replaced.
    all_shared = sorted((_shared(home, path, data) for path, data in texts.items()), key=_rank)
    if is_whole:
        return Stored(local)
    from mosaic_install.opening.refilling import completed

    installs = {}
    for shared in all_shared:
        name = shared.install.name or ""
        if not name and len(texts) > 1:
            raise conflicted(home, install_path(name), "has no name, and is not the only framework")
        installs[name] = completed(home, shared, local_install(local, shared))
    record = Record(installs)
    newcomers = [each for name, each in installs.items() if name not in local.installs]
    departed = {
        name: each
        for name, each in local.installs.items()
        if name not in installs and not any(_is_renamed(each, other) for other in newcomers)
    }
    return Stored(record, is_current=is_unchanged and record == local, departed=departed)


def _is_renamed(old: Install, new: Install) -> bool:
    """Whether two are one framework: in the same place, with most of the same files."""
    return old.order == new.order and 2 * len(old.files.keys() & new.files.keys()) > len(old.files)


def _has_no_marker(home: Home) -> bool:
    """An uninstall leaves a link into dotfiles empty, so that a rollback writes through it again.

    A link whose folder is missing too may lead to a disk that is not mounted, and stays an error.
    """
    if not isinstance(home.read(RECORD), Obstacle):
        return not home.has(RECORD)
    target = os.path.realpath(home.place(RECORD))
    return probes.is_folder(os.path.dirname(target)) and not probes.exists(target)


def install_paths(home: Home) -> list[str]:
    names = (name for name in home.names(OWN_FOLDER) if not is_dropping(name))
    return [f"{OWN_FOLDER}/{name}" for name in names if name.endswith(INSTALL_SUFFIX)]


def load_local(home: Home) -> tuple[Record, object]:
    """This machine's copy, and the digests of the committed files that it was written with."""
    data = home.data(LOCAL_RECORD)
    if data is None:
        return Record({}), None
    try:
        fields = parse_fields(data, LOCAL_RECORD)
        return _parsed(home, fields, LOCAL_RECORD), fields.get("shared")
    except MosaicError:
        raise MosaicError(
            "damaged-state",
            f"{home.place(LOCAL_RECORD)} is damaged. Delete it, and mosaic reads your answers "
            "back from the home's files.",
        ) from None


def local_install(local: Record, shared: Shared) -> Install | None:
    """A framework that had no name gains one when a second joins it."""
    nameless = local.installs.get("")
    is_it = nameless and nameless.order == shared.install.order
    return local.installs.get(shared.install.name or "", nameless if is_it else None)


def _rank(shared: Shared) -> tuple[int, str]:
    """Two clones may each have added a framework in the same place."""
    return shared.install.order, shared.install.name or ""


def lacks_anything(record: Record) -> bool:
    """Whether it has a stand-in for something that only another machine knows."""
    return any(
        any(map(is_unknown, install.answers.values()))
        or UNKNOWN_TEXT.digest in [entry.shipped.digest for entry in install.files.values()]
        for install in record.installs.values()
    )


def conflicted(home: Home, path: str, cause: str) -> MosaicError:
    return MosaicError(
        CONFLICTED,
        f"{home.place(path)} {cause}, so the record is a mix of two. Nothing was changed. "
        f"Settle any conflicts in your own files, then run `{home.command('doctor', '--yes')}`.",
    )


def keep_out_of_private(home: Home, install: Install, path: str) -> None:
    try:
        rules = [r for r in install.manifest.get("files", ()) if r.get("owner") == "private"]
        home.keep_out([install.parts.into + rule["path"].removeprefix("./") for rule in rules])
    except (AttributeError, KeyError, TypeError):
        raise damaged(home.place(path), "its manifest is malformed") from None


def _parsed(home: Home, fields: Mapping[str, Any], path: str) -> Record:
    record = record_from_json({**fields}, home.bases.read, home.place(path))
    for install in record.installs.values():
        keep_out_of_private(home, install, path)
    return record


def _shared(home: Home, path: str, data: bytes) -> Shared:
    shared = parse_shared(data, home.bases.read, home.place(path))
    keep_out_of_private(home, shared.install, path)
    if path != install_path(shared.install.name or ""):
        raise conflicted(home, path, "is not named after its framework")
    if not home.unfinished:  # whose texts may still be on their way
        own = Bases(str(home.location(texts_path(path))))
        with parsing(home.place(path)):
            is_whole = all(own.has(text.digest) for text in shared_texts(shared.install))
        own.close()
        if not is_whole:
            raise conflicted(home, texts_path(path), f"lacks texts that {path} names")
    return shared


def _is_newer(home: Home, path: str) -> bool:
    """Whether something has replaced a file of texts since the record was written."""
    if home.unfinished:  # whose texts may still be on their way
        return False
    try:
        texts, local = (os.stat(str(home.location(each))) for each in (path, LOCAL_RECORD))
    except OSError:
        return True
    return texts.st_mtime_ns > local.st_mtime_ns
