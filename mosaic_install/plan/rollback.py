"""Rollback: undo the runs back to a snapshot, newest first, and keep the edits made since."""

import itertools
import os
from collections.abc import Iterator

from mosaic_install.errors import MosaicError
from mosaic_install.home import history
from mosaic_install.home import state as record
from mosaic_install.home.files import File, Node
from mosaic_install.home.history import Run
from mosaic_install.home.items import PARKED, REVIEW, parked
from mosaic_install.home.journal import portable
from mosaic_install.home.snapshots import RecordChange, Snapshot, release_mark, shelf, signers
from mosaic_install.home.state import Owner
from mosaic_install.home.view import Home
from mosaic_install.merge.text import decode
from mosaic_install.plan.carry import carry, has_own_lines
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.finish import finish
from mosaic_install.plan.model import Action, FileReport, LayerReport, Plan
from mosaic_install.plan.parking import park
from mosaic_install.release.manifest import installed_manifest
from mosaic_install.release.origin import LOCAL_SOURCE, tags_to_keep


def plan_rollback(home: Home, name: str | None) -> Plan:
    undoing = _Undoing(home)
    runs = _runs_to_undo(home, name)
    if not runs:
        undoing.draft.notes.append(f"The run that made {name} has been undone already.")
        return finish(undoing.draft, "rollback")
    for run in runs:
        if run.command == "rules add" and run is not runs[-1]:  # the user's own words
            undoing.pass_over(run)
        elif run.snapshot and run.seal and os.path.isdir(folder := home.snapshot(run.snapshot)):
            undoing.undo(run, Snapshot(folder, run.seal), is_target=run is runs[-1])
        elif run is runs[-1] or run.command in (*history.MILESTONES, "rollback"):
            raise _gone(home, run, runs[-1])
        else:
            undoing.pass_over(run)
    return undoing.plan()._replace(undoes=runs[-1].number)


def _runs_to_undo(home: Home, name: str | None) -> list[Run]:
    """Newest first. A rollback and the runs that it undid cancel out."""
    target = 0
    if name is not None:
        from_named = itertools.dropwhile(lambda run: run.snapshot != name, history.runs(home))
        target = next((run.number for run in from_named if run.command != history.RECOVERY), 0)
        if not target:
            raise MosaicError(
                "no-snapshot",
                f"The history of {home.root} has no snapshot named {name}. "
                "Run `mosaic history` to see those that it has.",
            )
    found: list[Run] = []
    undone_from = None
    names = set()
    for run in history.runs(home):
        if run.snapshot in names:  # it was pruned, and a later one has its name
            run = run._replace(seal=None)
        names.add(run.snapshot)
        if undone_from is None or run.number < undone_from:
            if run.undoes and run.undoes >= target:
                undone_from = run.undoes
            else:
                found.append(run)
                if not target and run.command in history.MILESTONES:
                    if run.snapshot:
                        return found
                    break
        if run.number == target:
            return found
    raise MosaicError(
        "no-snapshot",
        f"{home.root} has no upgrade left to undo. To undo another run, find it with "
        "`mosaic history`, then run `mosaic rollback SNAPSHOT`.",
    )


def _gone(home: Home, run: Run, target: Run) -> MosaicError:
    kept = f"{home.root}/{target.snapshot}"
    by_hand = f"copy what you need from {kept}, or " if run is not target else ""
    return MosaicError(
        "no-snapshot",
        f"The {run.command} of {run.time} cannot be undone: its snapshot is gone (the newest "
        f"{history.KEPT} are kept). Nothing was changed. Name a later snapshot, or {by_hand}"
        "install the old release with `mosaic upgrade --force --source DIR`.",
    )


class _Undoing:
    """A Draft on its way back, and what there is to tell about it."""

    def __init__(self, home: Home) -> None:
        self.draft = Draft(home)
        self.folders: dict[str, int | None] = {}
        self.origins: dict[str, str] = {}
        self.likes: dict[str, str] = {}
        self.keeps_pins = True
        self.told: dict[str, tuple[Action, str]] = {}
        self.displaced: list[tuple[str, bytes, str]] = []

    def pass_over(self, run: Run) -> None:
        """A run that installed no release can do without its snapshot: it counts as an edit."""
        self.draft.notes.append(f"The {run.command} of {run.time} is kept, as an edit of yours.")

    def undo(self, run: Run, snapshot: Snapshot, is_target: bool) -> None:
        draft, effects = self.draft, snapshot.effects
        self._check_record(run, effects.record)
        arrivals = {new: old for old, new in effects.moves.items() if not effects.changes[new][0]}
        travelling = {}
        for path, (before, _) in effects.changes.items():
            if not before and isinstance(live := draft.read(path), File):
                if path in arrivals:
                    travelling[arrivals[path]] = (path, live)
                    draft.remove(path)
                else:
                    self._take_out(path, live, snapshot.after(path))
        made = {folder: None for folder in effects.made if not folder.startswith(".mosaic")}
        self.folders |= made | effects.removed
        draft.folders |= made
        # Links come last, since their targets may be among the files that come back.
        restored = ((p, before) for p, (before, _) in effects.changes.items() if before)
        for path, _ in sorted(restored, key=lambda item: bool(item[1].link)):
            if is_target or run.command != "resolve" or not self._was_typed(snapshot, path):
                self._put_back(snapshot, path, *travelling.get(path, (path, draft.read(path))))
        if effects.record:
            draft.state = snapshot.old_state()
            self.keeps_pins = not (is_target and effects.record.pins)
        snapshot.close()
        draft.notes.append(f"Undoes the {run.command} of {run.time}.")

    def _check_record(self, run: Run, change: RecordChange | None) -> None:
        if change and change.release != release_mark(self.draft.state):
            raise MosaicError(
                "changed-elsewhere",
                f"{self.draft.root}/{record.STATE} was changed after the {run.command} of "
                f"{run.time}, by something other than mosaic on this machine (a git pull?). "
                f"Nothing was changed. Undo that first, or copy what you need from {run.snapshot}.",
            )

    def _was_typed(self, snapshot: Snapshot, path: str) -> bool:
        """Whether the user settled a conflict in words of their own, which makes it an edit."""
        entry = self.draft.state.files.get(path) if self.draft.state else None
        before, after = snapshot.before(path), snapshot.after(path)
        if not (entry and before and after):
            return False
        return has_own_lines(after.data, (before.data, entry.shipped.read()))

    def _take_out(self, path: str, live: File, written: File | None) -> None:
        """Undo the making of a file."""
        if path == PARKED or (written and live.data == written.data):
            self.draft.remove(path)
        elif _owner(self.draft, path) == "user":
            self.told[path] = ("keep", "You have edited this file since it was made, so it stays.")
        else:
            self.draft.remove(path)
            self._displace(path, live, "You had edited this file, which the rollback removed.")

    def _put_back(self, snapshot: Snapshot, path: str, source: str, live: Node) -> None:
        """Undo the changing, moving or removing of a file, which is now `live` at `source`."""
        draft = self.draft
        before, after = snapshot.before(path), snapshot.after(source)
        assert before
        if path == PARKED:  # never merged: `_list_parked` adds the files that stay
            draft.put(path, before)
            return
        file = before
        if after and isinstance(live, File):
            if (both := carry(after, live, before, path)) is None:
                if os.path.isabs(path) or _is_bookkeeping(path):
                    self.told[path] = ("keep", "It has changed too much since, so it stays.")
                    return
                self._displace(path, live, "Your later edit conflicts with the restored text.")
                both = before._replace(link=before.link if live.link == after.link else live.link)
            elif live.data != after.data:
                self.told[path] = ("merge", "Your later edit is kept.")
            file = both
            if source != path and live.link != after.link:  # a link that the user made since
                target = self._target(source, live.link) if live.link else None
                file = file._replace(link=target and os.path.join(draft.root, target))
        elif after and live is None and _owner(draft, path) not in record.REPLACED:
            self.told[path] = ("keep", "You have deleted this file since, so it stays deleted.")
            return
        if before.link and not (after and after.link) and file.link == before.link:
            # The run took the link away and left its target, which may have moved on since.
            there = draft.read(self._target(path, before.link))
            if isinstance(there, File) and file.data == before.data:
                file = there._replace(link=before.link)
            else:  # and it may have lain in a closed folder
                file = File(file.data, file.mode & 0o700)
        if not snapshot.effects.changes[path][1] and isinstance(own := draft.read(path), File):
            if own.data != file.data and not _is_bookkeeping(path):
                self._displace(path, file, "You have since made a file of this name, which stays.")
            return
        draft.put(path, file)
        self.likes[path] = os.path.join(snapshot.folder, shelf(path))
        if source != path:
            self.origins[path] = self.origins.pop(source, source)

    def _target(self, path: str, link: str) -> str:
        root = os.path.realpath(self.draft.root)
        folder = os.path.realpath(os.path.dirname(os.path.join(root, path)))
        return portable(root, os.path.realpath(os.path.join(folder, link)))

    def _displace(self, path: str, file: File, reason: str) -> None:
        self.displaced.append((path, file.data, reason))

    def plan(self) -> Plan:
        draft = self.draft
        for blob in draft.state.blobs().values() if draft.state else ():
            blob.read()  # so that a dry run finds an altered snapshot too
        if self.keeps_pins and draft.state and (pins := signers(draft.home.state)):
            draft.state = draft.state._replace(source={**draft.state.source, "signers": pins})
        if tags := tags_to_keep(draft.home, draft):
            draft.write_json(LOCAL_SOURCE, draft.json(LOCAL_SOURCE) | {"tags": tags})
        # Only the folders that the runs made go: one that was there, empty, stays.
        draft.folders = {f: m for f, m in self.folders.items() if not (m and draft.has(f))}
        _list_parked(draft)
        self._report_changes()
        for path, data, reason in self.displaced:
            # A harness's file gets a name that no file in the home can be mistaken for.
            name = f"recovered/{os.path.basename(path)}" if os.path.isabs(path) else path
            self.told[path] = ("park", f"{reason} See {park(draft, name, data, name, reason)}.")
        for path, (action, reason) in self.told.items():
            if not _is_bookkeeping(path):
                draft.reports[path] = self._report(path, action, reason)._replace(yours=True)
        draft.layers += _layers(draft)
        return finish(draft, "rollback")._replace(likes=self.likes)

    def _report_changes(self) -> None:
        left = set(self.origins.values())
        for path, before, after in self.draft.changes():
            if not _is_bookkeeping(path) and (after or path not in left):
                action: Action = "update" if before and after else "add" if after else "remove"
                reason = "Back as it was." if after else "It was not there before."
                moved = after and path in self.origins
                self.draft.report(self._report(path, "move" if moved else action, reason))

    def _report(self, path: str, action: Action, reason: str) -> FileReport:
        owner = _owner(self.draft, path)
        if owner == "user":
            owner = _owner(self.draft.home, self.origins.get(path, path))
        return FileReport(path, owner, action, reason, self.origins.get(path))


def _list_parked(draft: Draft) -> None:
    """Every parked file that is left stays an open item, and hidden from git."""
    for path, item in (parked(draft.home) | parked(draft)).items():
        if isinstance(file := draft.read(path), File):
            draft.put(path, None)
            again = park(draft, path.removeprefix(f"{REVIEW}/"), file.data, item.about, item.reason)
            draft.put(again, file)


def _layers(draft: Draft) -> Iterator[LayerReport]:
    """The layers whose stamps go back, or away."""
    if draft.home.state:
        for layer in installed_manifest(draft.home).layers:
            old, new = (_stamp(home, layer.stamp) for home in (draft.home, draft))
            if old != new:
                yield LayerReport(layer.name, old, new or "none")


def _stamp(home: Home, path: str) -> str | None:
    node = home.read(path)
    return (decode(node.data) or "").strip() if isinstance(node, File) else None


def _owner(home: Home, path: str) -> Owner:
    entry = home.state.files.get(path) if home.state else None
    return entry.owner if entry else "user"


def _is_bookkeeping(path: str) -> bool:
    return path.startswith(".mosaic/") or path in (PARKED, f"{REVIEW}/.gitignore")
