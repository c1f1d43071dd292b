"""Taking a run back, file by file, with the edits made since merged backwards or parked."""

import os
from typing import NamedTuple

from mosaic_install.home import reach
from mosaic_install.home.files import Blob, File, Obstacle
from mosaic_install.home.items import ParkingNote, parked
from mosaic_install.home.paths import OLD_NOTES, is_bookkeeping
from mosaic_install.home.record import REPLACED, Owner
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.privacy import confine, why_exposed
from mosaic_install.plan.model import Action, Intent
from mosaic_install.plan.undo.carry import carry, carry_by_entry, lines_in
from mosaic_install.plan.undo.changes import RunChanges
from mosaic_install.text.encoding import decode, encode


class ToPark(NamedTuple):
    """Text that has lost its place."""

    path: str
    data: bytes
    reason: str
    base: Blob | None = None
    origin: str | None = None
    """Where its file lies in the home, if it has moved. That decides whether git gets the copy."""


class _Returning(NamedTuple):
    """A file that a run changed, moved or removed, on its way back to `path`."""

    path: str
    before: File
    after: File | None
    """What the run made of it. None if it removed it."""
    source: str
    """Where the run left it."""
    live: File | None
    """What is there now."""
    origin: str
    """Where that file lies in the home, before any run is undone."""


class Rewind:
    """A Draft on its way back, and what there is to tell about it."""

    def __init__(self, home: Home) -> None:
        self.draft = Draft(home, Intent("rollback", "rollback"))
        self.undone: list[RunChanges] = []
        """The runs taken back so far, newest first."""
        self.folders: dict[str, int | None] = {}
        self.remarks: dict[str, tuple[Action, str]] = {}
        """What to report of each file that the user had touched."""
        self.to_park: list[ToPark] = []
        self.parked: dict[str, ParkingNote] = {}
        """Each file that was parked at any point on the way back, since it may outlast its note."""
        self._as_left = Draft(home)
        """Has the record that the run being undone left, whose manifest gives the formats."""

    def undo(self, run: RunChanges) -> None:
        draft = self.draft
        self.undone.append(run)
        self._as_left = Draft(draft)
        self.parked |= parked(draft)
        self._follow_back(run)
        set_aside = self._lines_set_aside(run)
        # Every path is cleared before any is filled, since one file may return to another's.
        returning = self._pick_up(run)
        arrivals = set(run.moves.values())
        for path, before, after in run.automatic():
            was_made = after and path not in arrivals and (not before or path in run.moves)
            if after and was_made:
                self._take_out(path, after)
        self.folders |= run.folders
        draft.folders |= {folder: None for folder, mode in run.folders.items() if mode is None}
        # Links come last, since their targets may be among the files that come back.
        for file in sorted(returning, key=lambda file: bool(file.before.link)):
            if file.after and not file.live and owner(draft, file.source) not in REPLACED:
                self.remarks[file.path] = (
                    "keep",
                    "You have deleted this file since, so it stays deleted.",
                )
                self._save_taken_text(file, set_aside)
            elif file.source in run.typed:
                self._put_back(file._replace(before=file.after or file.before), run)
                self._save_taken_text(file, set_aside)
            else:
                self._put_back(file, run)

    def _follow_back(self, run: RunChanges) -> None:
        """What later runs left to park or to report goes to the path that its file returns to."""
        back = {new: old for old, new in run.moves.items()}
        for index, each in enumerate(self.to_park):
            if each.path in back:
                origin = each.origin or self.draft.origins.get(each.path, each.path)
                self.to_park[index] = each._replace(path=back[each.path], origin=origin)
        self.remarks = {back.get(path, path): remark for path, remark in self.remarks.items()}

    def _lines_set_aside(self, run: RunChanges) -> set[str]:
        """The lines that a run lifted or parked, as far as they are still where it put them."""
        lines: set[str] = set()
        for path, before, after in run.automatic():
            if after and not is_bookkeeping(path) and owner(self.draft, path) == "user":
                lines |= (lines_in(after) - lines_in(before)) & lines_in(self._file_at(path))
        return lines

    def _save_taken_text(self, file: _Returning, set_aside: set[str]) -> None:
        """Text that was lifted or parked out of a file that does not come back must not go too."""
        if (lines_in(file.before) - lines_in(file.after, file.live)) & set_aside:
            reason = "This text of yours had been lifted or parked, and its file does not go back."
            self.to_park.append(ToPark(file.path, file.before.data, reason))

    def _pick_up(self, run: RunChanges) -> list[_Returning]:
        """The files to put back. Those that have moved are taken from their new paths."""
        draft, arrivals = self.draft, set(run.moves.values())
        returning = []
        for path, before, _ in run.files.values():
            if not before:
                continue
            source = run.moves.get(path, path)
            after, live = run.files[source].after, self._file_at(source)
            was_replaced = source == path and path in arrivals
            if was_replaced or not after or isinstance(draft.read(source), Obstacle):
                returning.append(_Returning(path, before, None, path, None, path))
                continue
            origin = draft.origins.get(source, source)
            if source != path and live:
                draft.origins.pop(source, None)
                draft.remove(source)
            returning.append(_Returning(path, before, after, source, live, origin))
        return returning

    def _take_out(self, path: str, written: File) -> None:
        """Undo the making of a file."""
        live = self._file_at(path)
        if live is None:
            return
        if path == OLD_NOTES or live.data == written.data:
            self.draft.remove(path)
        elif owner(self.draft, path) == "user":
            reason = "You have edited this file since it was made, so it stays."
            if (rest := self._without_lifted(path, written, live)) != live.data:
                self.draft.write(path, rest)
                reason = "What you have written here since stays. What the run put here goes."
            self.remarks[path] = ("keep" if rest == live.data else "merge", reason)
        else:
            self.draft.remove(path)
            reason = "You had edited this file, which the rollback removed."
            self.to_park.append(ToPark(path, live.data, reason, self._base_of(path)))

    def _without_lifted(self, path: str, written: File, live: File) -> bytes:
        """If lifted text stayed in an overrides file, the next upgrade would lift it again."""
        from mosaic_install.plan.lifting.overrides import without_blocks_of

        installs = self._as_left.record.installs.values()
        is_overrides = any(e.overrides == path for each in installs for e in each.files.values())
        text = decode(live.data)
        if not is_overrides or text is None or self._as_left.record.entry(path):
            return live.data
        rest = without_blocks_of(text, decode(written.data) or "")
        return live.data if rest == text else encode(rest, live.data)

    def _put_back(self, returning: _Returning, run: RunChanges) -> None:
        """Undo the changing, moving or removing of a file."""
        draft, path = self.draft, returning.path
        if path == OLD_NOTES:
            # Never merged: the files that stay are listed again at the end.
            draft.put(path, returning.before)
            return
        file = self._with_edits(returning)
        if file is None:
            return
        file = self._relinked(returning, file)
        stayed = returning.after and returning.source == path
        if not stayed and (in_the_way := self._file_at(path)):
            if in_the_way.data != file.data and not is_bookkeeping(path):
                reason = "You have since made a file of this name, which stays."
                self.to_park.append(ToPark(path, file.data, reason, origin=returning.origin))
            return
        draft.put(path, file)
        draft.access_from[path] = run.copy_of(path)
        if returning.source != path and returning.live:
            draft.origins[path] = returning.origin
            if file.data != returning.before.data:
                confine(draft, returning.origin, path, moved=True)

    def _with_edits(self, returning: _Returning) -> File | None:
        """The old file, with what the user has done since. None leaves the file as it is."""
        path, before, after, source, live, origin = returning
        if not (after and live):
            # Elsewhere the snapshot's copy says whose it is, which holds for a copied home too.
            return before if reach.is_wary() else before._replace(ids=None)
        form = self._as_left.format_of(source)
        is_edited = live.data != after.data
        exposure = (
            is_edited and source != path and why_exposed(Draft(self.draft.home), origin, path)
        )
        file = None if exposure else carry(after, live, before, path, form)
        if not (file or exposure) and self._is_shared(source):
            file = carry_by_entry(after, live, before, path, form)
        if file and is_edited:
            self.remarks[path] = ("merge", "Your later edit is kept.")
        if not file and (os.path.isabs(path) or is_bookkeeping(path)):
            self.remarks[path] = ("keep", "It has changed too much since, so it stays.")
        elif not file:
            reason = "Your later edit conflicts with the restored text."
            if exposure:
                reason = f"Your later edit stays out of this file, since {exposure}."
            self.to_park.append(ToPark(path, live.data, reason, self._base_of(source), origin))
            without_text = live._replace(data=after.data)  # its mode and link are still carried
            file = carry(after, without_text, before, path, form)
        if file and source != path and live.link and live.link != after.link:
            # A link that the user made since must lead to the same target from the old path.
            target = self._target(source, live.link)
            file = file._replace(link=self.draft.place(target))
        return file

    def _relinked(self, returning: _Returning, file: File) -> File:
        """A run that took a link away left its target, which may have moved on since."""
        link = returning.before.link
        written = (returning.after, self.undone[-1].files[returning.path].after)
        if not link or file.link != link or any(each and each.link for each in written):
            return file
        target = self._file_at(self._target(returning.path, link))
        if target and file.data == returning.before.data:
            return target._replace(link=link)
        return File(file.data, file.mode & 0o700)  # the target may have lain in a closed folder

    def _target(self, path: str, link: str) -> str:
        site = self.draft.real
        folder = reach.real(os.path.dirname(site.place(path)))
        return site.path(reach.real(os.path.join(folder, link)))

    def _is_shared(self, path: str) -> bool:
        installs = self._as_left.record.installs.values()
        is_joined = any(each.files[path].joined for each in installs if path in each.files)
        return is_joined and self._as_left.format_of(path).is_keyed

    def _base_of(self, path: str) -> Blob | None:
        entry = self._as_left.record.entry(path)
        return entry.base if entry and not entry.lies_at else None

    def _file_at(self, path: str) -> File | None:
        node = self.draft.read(path)
        return node if isinstance(node, File) else None


def owner(home: Home, path: str) -> Owner:
    entry = home.record.entry(path)
    return entry.owner if entry else "user"
