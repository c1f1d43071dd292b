"""The Plan: all that a command will do, as plain data."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from mosaic_install.home.files import File
from mosaic_install.home.items import OpenItem
from mosaic_install.home.paths import LOCAL
from mosaic_install.home.record import Owner, Record
from mosaic_install.results.report import Gist, Section
from mosaic_install.text.formats import Format
from mosaic_install.text.keys import KeyStep

if TYPE_CHECKING:
    from mosaic_install.home.run import Role
    from mosaic_install.results.preview import Preview

Action = Literal["add", "update", "merge", "conflict", "lift", "park", "move", "remove", "keep"]


class Change(NamedTuple):
    """One path's new content. None is an absent file.

    When `after.link` is set the path is that symlink, and its target gets the bytes and the mode.
    Removing a symlink leaves its target alone.
    """

    path: str
    before: File | None
    after: File | None


class KeysMoved(NamedTuple):
    """A file's base and the user's text, once some key steps have been taken in them."""

    form: Format
    steps: tuple[KeyStep, ...]
    base: bytes
    mine: bytes


class FileReport(NamedTuple):
    path: str
    owner: Owner
    action: Action
    reason: str
    origin: str | None = None
    """The path that the file had before, if that was another."""
    yours: bool = False
    """Whether this is about something that the user wrote or did."""
    framework: str | None = None
    gist: Gist | None = None


class FrameworkReport(NamedTuple):
    """A framework that a run is about."""

    name: str | None
    old: str | None
    new: str | None
    """The versions left and reached."""
    was_there: bool
    """Whether the record had it, or its files were adopted from a known release."""
    is_there: bool
    is_changed: bool


class LayerReport(NamedTuple):
    name: str
    old: str | None
    new: str
    migrations: tuple[str, ...] = ()


class Intent(NamedTuple):
    """What kind of run this is."""

    label: str
    """What the report and the history call it. Nothing acts on this."""
    role: "Role" = "minor"
    """What it is to a later rollback."""
    may_start: bool = False
    """It may install into a folder that holds nothing of the framework."""
    repairs: bool = False
    """It is also to mend what it finds amiss around the home."""
    typed: bool = False
    """It writes text that the user typed for it, which a later rollback keeps."""
    is_errand: bool = False
    """It is about no release, and leaves the open items as they are."""


class Plan(NamedTuple):
    intent: Intent
    changes: tuple[Change, ...]
    """Every file to write or remove, but for the record."""
    moves: Mapping[str, str]
    """The new path of each file that moves, by its old one."""
    folders: Mapping[str, int | None]
    """Folders to make with a given mode, or (None) to remove if they end up empty."""
    before: Record
    after: Record
    frameworks: tuple[FrameworkReport, ...]
    preserve: tuple[str, ...]
    """When a migration runs: every managed and user-layer file, for the snapshot."""
    layers: tuple[LayerReport, ...]
    files: tuple[FileReport, ...]
    notes: tuple[str, ...]
    open: tuple[OpenItem, ...]
    undoes: int | None = None
    """For a rollback, the number of the earliest run that it undoes."""
    access_from: Mapping[str, str] = {}
    """For a file that comes back, the location of one whose group and access list it takes."""
    closed: frozenset[str] = frozenset()
    """On Windows, where a mode cannot say so, the files to write for the user alone."""
    adopted: Mapping[str, Any] | None = None
    """Which release an adoption recognised, and how surely."""
    unrecorded: frozenset[str] = frozenset()
    """The paths at which a framework had files that `before` does not know."""
    sections: tuple[Section, ...] = ()
    """What extensions add to the report."""
    preview: "Preview | None" = None
    rewrites_record: bool = False
    """The record's files have to change, even if it says what it said before."""

    @property
    def leaving(self) -> str | None:
        """The version that the home leaves, if the run is about one. It names the snapshot."""
        concerned = self.changed_frameworks
        return concerned[0].old if len(concerned) == 1 else None

    @property
    def changed_frameworks(self) -> tuple[FrameworkReport, ...]:
        """Those whose record changes or, if none does, all that the run is about."""
        return tuple(each for each in self.frameworks if each.is_changed) or self.frameworks

    @property
    def changes_record(self) -> bool:
        return self.rewrites_record or self.after != self.before

    @property
    def role(self) -> "Role":
        """A run that only supplies the local files which a new clone lacks is no milestone."""
        supplies = all(path.startswith(f"{LOCAL}/") and not old for path, old, _ in self.changes)
        is_minor = self.intent.role == "milestone" and supplies and not self.changes_record
        return "minor" if is_minor else self.intent.role

    @property
    def is_empty(self) -> bool:
        return not (self.changes or self.changes_record)
