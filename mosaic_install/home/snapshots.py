"""Snapshots: plain folders that hold what a run replaced, and an index of what it did."""

import os
import re
from itertools import count, takewhile

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.codec.bases import Bases
from mosaic_install.home.codec.effects import parse_index, seal_of
from mosaic_install.home.codec.record import parse_record
from mosaic_install.home.effects import file_of
from mosaic_install.home.files import File, digest, read_node
from mosaic_install.home.paths import BASES, OWN_FOLDER, RECORD, SNAPSHOT_PREFIX, shortened
from mosaic_install.home.record import Record
from mosaic_install.home.site import Site

INDEX = f"{OWN_FOLDER}/snapshot.json"
TEXTS = f"{OWN_FOLDER}/texts"
"""Each changed file, before and after."""


def pack_path(number: int) -> str:
    """The name in a snapshot of one of the home's files of recorded texts, counted from 1."""
    return BASES if number == 1 else f"{BASES}-{number}"


def undo_files(folder: str) -> list[str]:
    """All that a rollback reads in a snapshot. The copies beside them are for people."""

    def is_there(path: str) -> bool:
        return probes.exists(os.path.join(folder, path))

    return [
        *filter(is_there, (INDEX, TEXTS, RECORD)),
        *takewhile(is_there, map(pack_path, count(1))),
    ]


def free_name(site: Site, leaving: str | None) -> str:
    """A name for a new snapshot, after the version that the home is leaving."""
    version = re.sub(r"[^A-Za-z0-9.+_-]", "_", leaving or "")[:64].rstrip(".")
    first = SNAPSHOT_PREFIX + (version or "0")
    name, number = first, 1
    while probes.exists(site.place(name)):
        number += 1
        name = f"{first}-{number}"
    return name


def copy_path(path: str, suffix: str) -> str:
    """Where a snapshot keeps its copy of a path: at that path and the suffix, if it can."""
    copy = shortened(path) + suffix if suffix else path
    # The snapshot has a .gitignore of its own, and a folder `a.backup` would meet the copy of `a`.
    may_clash = copy == ".gitignore" or (suffix and f"{suffix}/" in path.lower())
    if os.path.isabs(path) or may_clash or copy != path + suffix:
        name = f"{digest(os.fsencode(path))[:8]}-{os.path.basename(copy)}"
        return f"{OWN_FOLDER}/elsewhere/{name}"
    return copy


def is_intact(folder: str, seal: str) -> bool:
    """Whether a folder holds the index that the history recorded for it."""
    node = read_node(os.path.join(folder, INDEX), INDEX)
    return isinstance(node, File) and seal_of(node.data) == seal


class Snapshot:
    """A snapshot, in which nothing is believed until it matches the digest in the history."""

    def __init__(self, folder: str, seal: str) -> None:
        self.folder = folder
        self.effects = parse_index(self._checked(INDEX, seal))
        bases = [path for path in undo_files(folder) if path.startswith(BASES)]
        self._packs = {
            TEXTS: Bases(os.path.join(folder, TEXTS)),
            BASES: Bases(*(os.path.join(folder, path) for path in (*bases, TEXTS))),
        }

    def before(self, path: str) -> File | None:
        return file_of(self.effects.changes[path].before, self._text)

    def after(self, path: str) -> File | None:
        """What the run left at a path, as far as the snapshot holds it."""
        change = self.effects.changes.get(path)
        return file_of(change.after if change else self.effects.untouched.get(path), self._text)

    def new_record(self) -> Record:
        """The record that a migration wrote. No other snapshot holds its texts."""
        assert self.effects.record and self.effects.record.new
        return parse_record(self._text(self.effects.record.new), self._text, INDEX)

    def old_record(self) -> Record:
        """The record that the run replaced. It is empty if there was none to replace."""
        if not self.effects.record or not self.effects.record.old:
            return Record({})
        data = self._checked(RECORD, self.effects.record.old)
        return parse_record(data, lambda wanted: self._text(wanted, BASES), INDEX)

    def close(self) -> None:
        for pack in self._packs.values():
            pack.close()

    def _checked(self, path: str, expected: str) -> bytes:
        node = read_node(os.path.join(self.folder, path), path)
        if not isinstance(node, File) or digest(node.data) != expected:
            raise self._altered(path)
        return node.data

    def _text(self, wanted: str, pack: str = TEXTS) -> bytes:
        try:
            return self._packs[pack].read(wanted)
        except MosaicError:
            raise self._altered(pack) from None

    def _altered(self, path: str) -> MosaicError:
        return MosaicError(
            "damaged-snapshot",
            f"{os.path.join(self.folder, path)} has been altered or removed since the snapshot "
            "was made. Put it back, or copy what you need from the snapshot by hand.",
        )
