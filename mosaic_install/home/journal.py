"""The journal: a committed run, as the renames that carry it out."""

import os
from typing import Literal, NamedTuple

from mosaic_install.home import probes
from mosaic_install.home.effects import Effects, Fingerprint
from mosaic_install.home.paths import JOURNAL, KEPT_SUFFIX, LOCAL_TEXTS
from mosaic_install.home.site import Site

Kind = Literal[
    "file",  # one that the user may edit at any moment, so it is compared around its rename
    "own file",  # mosaic's bookkeeping, in which there is no edit to keep
    "bases",
    "snapshot",
    "undo data",
]


class Rename(NamedTuple):
    """One folder entry to add, remove or replace."""

    kind: Kind
    path: str
    """The path in the Plan that this serves."""
    place: str
    """The entry's real location."""
    removes: bool
    adds: bool
    before: Fingerprint | None = None
    after: Fingerprint | None = None
    """Only the two kinds of file have these. One with a link stands for the link alone."""
    stem: str = ""
    """The start of `new` and `old`, which lie on the same file system as `place`."""

    @staticmethod
    def of_file(
        kind: Kind, path: str, place: str, before: Fingerprint | None, after: Fingerprint | None
    ) -> "Rename":
        return Rename(kind, path, place, before is not None, after is not None, before, after)

    @property
    def is_own(self) -> bool:
        """Whether it is about a file that mosaic keeps current in `.mosaic/`."""
        return self.kind in ("own file", "bases")

    @property
    def is_folder(self) -> bool:
        return self.kind in ("snapshot", "undo data")

    @property
    def new(self) -> str:
        """Holds what is coming, until it is renamed into place."""
        return self.stem + ".new~"

    @property
    def old(self) -> str:
        """Holds what is going, so that undoing takes one rename and no space."""
        return self.stem + ".old~"


class Journal(NamedTuple):
    site: Site
    """With its real locations."""
    stage: str
    renames: list[Rename]
    """Removals come first, since one may clear the way."""
    effects: Effects
    closed: frozenset[str]
    """As in the Plan."""

    def at(self, path: str) -> str:
        return self.site.place(path)

    @property
    def texts(self) -> str:
        return os.path.join(self.stage, "texts")

    def pack(self, path: str) -> str:
        """Where a file of recorded texts is staged. A committed one shares that with its twin."""
        name = "local+texts" if path == LOCAL_TEXTS else path.rpartition("/")[2]
        return os.path.join(self.stage, name.removesuffix(KEPT_SUFFIX))

    def snapshot_folder(self) -> str | None:
        """Where the run's snapshot is now, if it has one."""
        coming = (each for each in self.renames if each.kind == "snapshot" and each.adds)
        return next(map(folder_now, coming), None)


def folder_now(rename: Rename) -> str | None:
    """Where a folder that the run adds is now: still staged, or in its place."""
    return next(filter(probes.is_folder, (rename.new, rename.place)), None)


def interrupted(site: Site) -> bool:
    """Whether a run has committed and not finished."""
    return probes.exists(site.place(JOURNAL))
