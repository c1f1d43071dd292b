"""Snapshots: plain folders that hold what a run replaced, and an index of what it did."""

import json
import os
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.codec.bases import Bases
from mosaic_install.home.codec.record import parse_record
from mosaic_install.home.files import File, digest, read_node
from mosaic_install.home.paths import BASES, RECORD, SNAPSHOT_PREFIX
from mosaic_install.home.record import Install

INDEX = ".mosaic/snapshot.json"
TEXTS = ".mosaic/texts"
"""Each changed file, before and after. Rollback reads these; the copies are for people."""


class Mark(NamedTuple):
    """A File, with the digest of its bytes in their place."""

    digest: str
    mode: int
    link: str | None = None


Marks = tuple[Mark | None, Mark | None]
"""What stood at a path before a run, and after it."""


def mark(file: File | None) -> Mark | None:
    return file and Mark(digest(file.data), file.mode, file.link)


def unmark(marked: Mark | None, fetch: Callable[[str], bytes]) -> File | None:
    return marked and File(fetch(marked.digest), marked.mode, marked.link)


def parse_marks(pair: Iterable[Any]) -> Marks:
    before, after = (row and Mark(*row) for row in pair)
    return before, after


class RecordChange(NamedTuple):
    """What a run did to the record."""

    old: str | None
    """The digest of the record that it replaced."""
    new: str | None
    """The digest of the one that it wrote."""
    release: str | None
    """The `release_mark` of that one."""
    pins: bool
    """Whether it changed the pinned signers."""


def release_mark(install: Install | None) -> str | None:
    """Tells one installed release from another, whatever has been resolved or recorded since."""
    return install and digest(
        " ".join(sorted(e.shipped.digest for e in install.files.values())).encode()
    )


def signers(install: Install | None) -> object:
    return install and install.source.get("signers")


class Effects(NamedTuple):
    """What one run did. This is a snapshot's index."""

    changes: dict[str, Marks]
    moves: dict[str, str]
    """The new path of each file that moved, by its old one."""
    made: dict[str, int | None]
    removed: dict[str, int]
    """The folders that the run made and removed, with their modes."""
    record: RecordChange | None
    kept: dict[str, Mark]
    """For a migration, the managed and user-layer files that it left as they were."""

    def dump(self) -> bytes:
        return json.dumps(self._asdict()).encode() + b"\n"

    @staticmethod
    def parse(fields: dict[str, Any]) -> "Effects":
        changes = {path: parse_marks(pair) for path, pair in fields["changes"].items()}
        changed = fields["record"] and RecordChange(*fields["record"])
        kept = {path: Mark(*row) for path, row in fields["kept"].items()}
        return Effects(**fields)._replace(changes=changes, record=changed, kept=kept)


def free_name(root: str, leaving: str | None) -> str:
    first = SNAPSHOT_PREFIX + (
        re.sub(r"[^A-Za-z0-9.+_-]", "_", leaving or "")[:64].rstrip(".") or "0"
    )
    name, number = first, 1
    while probes.exists(os.path.join(root, name)):
        number += 1
        name = f"{first}-{number}"
    return name


def shelf(path: str) -> str:
    """Where a snapshot keeps its copy of a path: under the same name, wherever that can be."""
    if os.path.isabs(path) or path == ".gitignore":
        return f".mosaic/elsewhere/{digest(os.fsencode(path))[:8]}-{os.path.basename(path)}"
    return path


def is_intact(folder: str, seal: str) -> bool:
    """Whether a folder holds the index that the history recorded for it."""
    node = read_node(os.path.join(folder, INDEX), INDEX)
    return isinstance(node, File) and digest(node.data) == seal


class Snapshot:
    """A snapshot, in which nothing is believed until it matches the digest in the history."""

    def __init__(self, folder: str, seal: str) -> None:
        self.folder = folder
        self.effects = Effects.parse(json.loads(self._checked(INDEX, seal)))
        self._texts = Bases(os.path.join(self.folder, TEXTS))
        self._bases = Bases(os.path.join(self.folder, BASES))

    def before(self, path: str) -> File | None:
        return unmark(self.effects.changes[path][0], self._changed_text)

    def after(self, path: str) -> File | None:
        """What the run left at a path, as far as the snapshot holds it."""
        marks = self.effects.changes.get(path)
        return unmark(marks[1] if marks else self.effects.kept.get(path), self._changed_text)

    def new_install(self) -> Install:
        """The record that a migration wrote. No other snapshot holds its texts."""
        assert self.effects.record and self.effects.record.new
        data = self._changed_text(self.effects.record.new)
        install = parse_record(data, self._changed_text, INDEX).install
        assert install
        return install

    def old_install(self) -> Install | None:
        """The record that the run replaced."""
        if not self.effects.record or not self.effects.record.old:
            return None
        data = self._checked(RECORD, self.effects.record.old)
        return parse_record(data, lambda seal: self._text(self._bases, BASES, seal), INDEX).install

    def close(self) -> None:
        self._texts.close()
        self._bases.close()

    def _checked(self, path: str, seal: str) -> bytes:
        node = read_node(os.path.join(self.folder, path), path)
        if not isinstance(node, File) or digest(node.data) != seal:
            raise self._altered(path)
        return node.data

    def _changed_text(self, seal: str) -> bytes:
        return self._text(self._texts, TEXTS, seal)

    def _text(self, texts: Bases, path: str, seal: str) -> bytes:
        try:
            return texts.read(seal)
        except MosaicError:
            raise self._altered(path) from None

    def _altered(self, path: str) -> MosaicError:
        return MosaicError(
            "damaged-snapshot",
            f"{os.path.join(self.folder, path)} has been altered or removed since the snapshot "
            "was made. Put it back, or copy what you need from the snapshot by hand.",
        )
