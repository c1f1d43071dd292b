"""The home as it will be. Planning edits a Draft, and the difference becomes the Plan."""

import json
import os
import stat
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any

from mosaic_install.home import probes, reach
from mosaic_install.home.files import Blob, File, Node, Obstacle, changes_hands, digest
from mosaic_install.home.items import OpenItem, ParkingNote, parked
from mosaic_install.home.paths import LOCAL
from mosaic_install.home.record import Install
from mosaic_install.home.view import Home, blocked
from mosaic_install.plan.model import Change, FileReport, Intent, KeysMoved, LayerReport
from mosaic_install.release.manifest import Manifest, installed_manifest
from mosaic_install.results.report import Section
from mosaic_install.system.modes import HAS_MODES, as_kept
from mosaic_install.text.formats import Format, format_of

if TYPE_CHECKING:
    from mosaic_install.merge.three_way import Merged
    from mosaic_install.results.preview import Preview

_READING_UMASK = Lock()
PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700
_LOOK = Intent("look")


class Draft(Home):
    """A Home that can be written to, in memory. Whatever reads a home can read a draft."""

    def __init__(self, home: Home, intent: Intent = _LOOK) -> None:
        self.record, self.stored = home.record, home.stored
        self._look_through(home)
        self.home = home
        self.intent = intent
        self.manifests: dict[str, Manifest] = {}
        """By framework: that of the release that the draft installs, or of the installed one."""
        self.memories: dict[str, dict[str, Any]] = {}
        """What this machine is to remember of each source that the run has opened."""
        self._written: dict[str, File | None] = {}
        self._made: dict[str, set[str]] = {}  # the names written in each folder
        self._changes: tuple[Change, ...] | None = None

        self.unexplained: dict[str, Blob | None] = {}
        """A legacy home's framework files that are like no known release's, each with the home's
        own pristine copy of it, if that is of an unknown release too."""

        # For the transaction:
        self.folders: dict[str, int | None] = {}
        self.origins: dict[str, str] = {}
        """Where each file that has moved lies in the home, by its path in the draft."""
        self.leaving: dict[str, str | None] = {}
        """Each framework that the run upgrades, with the version that it leaves."""
        self.departed = dict(home.stored.departed)
        """Each framework that a pull has removed, until this run takes out its ignored files."""
        self.preserve: set[str] = set()
        self.undoes: int | None = None
        self.access_from: dict[str, str] = {}
        self.closed: set[str] = set()
        self.excluded: set[str] = set()
        """What this run adds to a repository's own list of ignores, which no clone gets."""
        self.farmed: dict[str, str] = {}
        """Each new file that is to be a link, with its place in a link farm's repository."""
        self.unfarmed: set[str] = set()
        """The removed files whose twins in a link farm go too."""

        # For the report:
        self.reports: dict[str, FileReport] = {}
        self._reasons: set[tuple[str, str]] = set()
        self.layers: list[LayerReport] = []
        self.notes: list[str] = []
        self.sections: list[Section] = []
        self.preview: Preview | None = None
        self.adopted: dict[str, Any] | None = None
        self.unrecorded: set[str] = set()
        """The paths at which a framework had files that the record did not know."""
        self.stuck: list[OpenItem] = []
        """Open items that only this run knows of, since they cannot be read off the home."""

        # For the plan check. Paths are those in the home, and not in the draft.
        self.ancestors: dict[str, list[Blob]] = {}
        """Texts of a file that are not the user's work, beyond those that the record has."""
        self.waivers: dict[str, list[str | None]] = {}
        """Parts of a file that may go, or (None) all of it."""
        self.section_targets: dict[str, set[str]] = {}
        """The files to which a migration, or the user, says that passages of a file go."""
        self.respellings: list[tuple[str, str]] = []
        """Old and new names, which a migration says mean the same."""
        self.keys_moved: dict[str, list[KeysMoved]] = {}
        """What each framework's key steps have made of a file, in turn."""
        self.undone: list[Sequence[Change]] = []
        """The changes of each automatic run that this one takes back."""

        # Kept here so that each is worked out once:
        self.parking: dict[str, ParkingNote] | None = None
        self.unparked: dict[str, ParkingNote] = {}
        self.merges: dict[tuple[str, bytes, bytes, bytes], Merged] = {}
        self.digest = cache(digest)

    @property
    def manifest(self) -> Manifest:
        """That of the framework in focus."""
        if self.focus not in self.manifests:
            self.manifests[self.focus] = installed_manifest(self if self.install else self.home)
        return self.manifests[self.focus]

    def format_of(self, path: str) -> Format:
        """As the manifest in focus has it or, with none in focus, that of the file's framework."""
        if not self._focus:
            with self.focused(self.record.holder(path)):
                return self.format_of(path)
        has_manifest = self.focus in self.manifests or self.install or self.home.install
        return self.manifest.format_of(path) if has_manifest else format_of(path)

    @property
    def install(self) -> Install | None:
        return self.record.installs.get(self.focus)

    @install.setter
    def install(self, install: Install | None) -> None:
        self.record = self.record.with_install(self.focus, install)

    def installs_before_and_after(self) -> tuple[Install, ...]:
        return (*self.home.record.installs.values(), *self.record.installs.values())

    def destinations(self) -> dict[str, str]:
        """The path in the draft of each file that has moved, by where it lies in the home."""
        return {old: new for new, old in self.origins.items()}

    def parked_notes(self) -> dict[str, ParkingNote]:
        """The notes on parked files, to read or change. `write_notes` writes them, once."""
        if self.parking is None:
            self.parking = parked(self)
        return self.parking

    def read(self, path: str) -> Node:
        if path in self._written:
            return self._written[path]
        node = self.home.read(path)
        return None if isinstance(node, Obstacle) and self.is_gone(node.path) else node

    def names(self, folder: str) -> list[str]:
        prefix = folder and folder + _separator(folder)
        names = {*self.home.names(folder), *self._made.get(folder, ())}
        return sorted(
            name
            for name in names
            if self._written.get(prefix + name, True) or prefix + name in self._made
        )

    def is_folder(self, path: str) -> bool:
        return path in self._made or (not self._written.get(path) and self.home.is_folder(path))

    def is_gone(self, path: str) -> bool:
        """Whether this draft removes a file, or all that a folder holds."""
        if path in self._written:
            return self._written[path] is None
        if self.folders.get(path, 0) is not None or probes.is_link(self.place(path)):
            return False
        return all(self.is_gone(path + _separator(path) + name) for name in self.names(path))

    def blocks_itself(self, origin: str, path: str) -> bool:
        """Whether a file is all that keeps it from a path: `a` from `a/b`, or `a/b` from `a`."""
        there = self.read(path)
        if not isinstance(there, Obstacle) or not self.has(origin):
            return False
        if not origin.startswith(f"{path}/"):
            return there.path == origin
        folders = [folder for folder in parents(origin) if len(folder) >= len(path)]
        held = {f"{folder}/{name}" for folder in folders for name in self.names(folder)}
        is_linked = any(probes.is_link(f"{self.root}/{folder}") for folder in folders)
        return not is_linked and all(map(self.is_gone, held - {origin, *folders}))

    def put(self, path: str, file: File | None) -> None:
        """Set a path's whole state: bytes, mode and link."""
        if isinstance(node := self.read(path), Obstacle):
            raise blocked(node)
        if file and not HAS_MODES:
            if not file.mode & 0o004:
                self.closed.add(path)
            file = file._replace(mode=as_kept(file.mode))
        self._written[path], self._changes = file, None
        separator = _separator(path)
        while file and path:
            path, _, name = path.rpartition(separator)
            self._made.setdefault(path, set()).add(name)

    def write(self, path: str, data: bytes) -> None:
        """Set a file's bytes. Its mode and link stay."""
        node = self.read(path)
        self.put(
            path,
            node._replace(data=data) if isinstance(node, File) else File(data, self.new_mode()),
        )

    def write_json(self, path: str, value: dict[str, Any]) -> None:
        """Set one of mosaic's own small files, which is absent when it is empty."""
        data = json.dumps(value, indent=1, sort_keys=True).encode() + b"\n"
        if value != self.json(path):
            link = was.link if isinstance(was := self.read(path), File) else None
            self.put(path, File(data, PRIVATE_FILE, link) if value else None)

    def remove(self, path: str) -> None:
        self.put(path, None)
        for folder in parents(path):
            if not os.path.isabs(folder) and not f"{LOCAL}/".startswith(f"{folder}/"):
                self.folders.setdefault(folder, None)

    def move(self, origin: str, path: str) -> None:
        """Move a file. A symlink moves as one, and still leads to the same target."""
        file = self.read(origin)
        assert isinstance(file, File)
        link = file.link
        if link and not os.path.isabs(link):
            target = os.path.join(os.path.dirname(str(self.location(origin))), link)
            link = os.path.relpath(target, os.path.dirname(str(self.location(path))))
        self.remove(origin)
        self.put(path, file._replace(link=link))
        self.origins[path] = self.origins.pop(origin, origin)

    def new_mode(self, executable: bool = False) -> int:
        return (0o777 if executable else 0o666) & ~self._umask

    @cached_property
    def _umask(self) -> int:
        with _READING_UMASK:  # it can only be read by setting it
            umask = os.umask(0o077)
            os.umask(umask)
        return umask

    def note_ancestor(self, path: str, text: Blob) -> None:
        self.ancestors.setdefault(self.origins.get(path, path), []).append(text)

    def waive(self, path: str, part: str | None = None) -> None:
        """Let a file's text go, or a part of it: the user said so, or it was never theirs."""
        self.waivers.setdefault(self.origins.get(path, path), []).append(part)

    def note_once(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def report(self, report: FileReport) -> None:
        """Tell the user about a file. A second report extends the first, unless that is untrue."""
        said = (report.path, report.reason)
        if self._focus:
            report = report._replace(framework=self.focus)
        first = self.reports.get(report.path)
        if first and not (first.action == "remove" and self.has(report.path)):
            is_outdone = first.action == "keep" or report.action == "remove"
            gists = [gist for gist in (first.gist, report.gist) if gist]
            report = first._replace(
                action=report.action if is_outdone else first.action,
                reason=first.reason if said in self._reasons else f"{first.reason} {report.reason}",
                yours=first.yours or report.yours,
                gist=max(gists, key=lambda gist: gist.is_task, default=None),
            )
        self._reasons.add(said)
        self.reports[report.path] = report

    def changes(self) -> tuple[Change, ...]:
        if self._changes is None:
            self._changes = tuple(self._differences())
        return self._changes

    def _differences(self) -> Iterator[Change]:
        for path, after in sorted(self._written.items()):
            node = self.home.read(path)
            before = node if isinstance(node, File) else None
            if before != after or changes_hands(before, after):
                yield Change(path, before, after and _as_written(before, after))


def _as_written(before: File | None, after: File) -> File:
    """A file stays its owner's. What it may do in that owner's name goes to nobody else."""
    if before and not after.ids and before.link == after.link:
        after = after._replace(ids=before.ids)
    if reach.is_wary() or changes_hands(before, after):
        after = after._replace(mode=after.mode & ~(stat.S_ISUID | stat.S_ISGID))
    return after


def _separator(path: str) -> str:
    """A path outside the home is spelled as the system spells it."""
    return os.sep if os.sep != "/" and os.path.isabs(path) else "/"


def parents(path: str) -> Iterator[str]:
    """A path's folders, innermost first."""
    while path := path.rpartition("/")[0]:
        yield path
