"""Taking a Deed back, file by file, with the edits made since merged backwards or set aside."""

import os

from mosaic_install.home.files import File, Node
from mosaic_install.home.items import OpenItem, parked
from mosaic_install.home.journal import portable
from mosaic_install.home.paths import PARKED, is_bookkeeping
from mosaic_install.home.record import REPLACED, Owner
from mosaic_install.home.snapshots import shelf
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Action, Intent
from mosaic_install.plan.privacy import confine
from mosaic_install.plan.undo.carry import carry
from mosaic_install.plan.undo.deeds import Deed


class Rewind:
    """A Draft on its way back, and what there is to tell about it."""

    def __init__(self, home: Home) -> None:
        self.draft = Draft(home, Intent("rollback"))
        self.folders: dict[str, int | None] = {}
        self.origins: dict[str, str] = {}
        """Where each file that has moved back lies in the home."""
        self.likes: dict[str, str] = {}
        self.told: dict[str, tuple[Action, str]] = {}
        self.displaced: list[tuple[str, bytes, str]] = []
        """Text that has lost its place and is to be parked: its path, itself, and why."""
        self.parked: dict[str, OpenItem] = {}
        """Each file that was parked at any point on the way back, since it may outlast its note."""

    def undo(self, deed: Deed) -> None:
        draft = self.draft
        self.parked |= parked(draft)
        arrivals = {new: old for old, new in deed.moves.items() if not deed.changes[new][0]}
        travelling: dict[str, tuple[str, Node]] = {}
        for path, (before, after) in deed.changes.items():
            if not before and isinstance(live := draft.read(path), File):
                if path in arrivals:
                    travelling[arrivals[path]] = (path, live)
                    draft.remove(path)
                else:
                    self._take_out(path, live, after)
            elif path in arrivals and draft.read(path) is None:
                travelling[arrivals[path]] = (path, None)
        self.folders |= deed.folders
        draft.folders |= {folder: None for folder, mode in deed.folders.items() if mode is None}
        # Links come last, since their targets may be among the files that come back.
        restored = ((path, old) for path, (old, new) in deed.changes.items() if old and old != new)
        for path, before in sorted(restored, key=lambda item: bool(item[1].link)):
            self._put_back(deed, path, before, *travelling.get(path, (path, draft.read(path))))

    def _take_out(self, path: str, live: File, written: File | None) -> None:
        """Undo the making of a file."""
        if path == PARKED or (written and live.data == written.data):
            self.draft.remove(path)
        elif owner(self.draft, path) == "user":
            self.told[path] = ("keep", "You have edited this file since it was made, so it stays.")
        else:
            self.draft.remove(path)
            self._displace(path, live, "You had edited this file, which the rollback removed.")

    def _put_back(self, deed: Deed, path: str, before: File, source: str, live: Node) -> None:
        """Undo the changing, moving or removing of a file, which is now `live` at `source`."""
        draft, after = self.draft, deed.changes[source][1]
        if path == PARKED:  # never merged: the files that stay are listed again at the end
            draft.put(path, before)
            return
        file = before
        if after and isinstance(live, File):
            if not (edited := self._with_edits(path, before, after, live)):
                return
            file = edited
            if source != path and live.link != after.link:  # a link that the user made since
                target = self._target(source, live.link) if live.link else None
                file = file._replace(link=target and os.path.join(draft.root, target))
        elif after and live is None and owner(draft, source) not in REPLACED:
            self.told[path] = ("keep", "You have deleted this file since, so it stays deleted.")
            return
        if before.link and not (after and after.link) and file.link == before.link:
            # The run took the link away and left its target, which may have moved on since.
            there = draft.read(self._target(path, before.link))
            if isinstance(there, File) and file.data == before.data:
                file = there._replace(link=before.link)
            else:  # and it may have lain in a closed folder
                file = File(file.data, file.mode & 0o700)
        if not deed.changes[path][1] and isinstance(own := draft.read(path), File):
            if own.data != file.data and not is_bookkeeping(path):
                self._displace(path, file, "You have since made a file of this name, which stays.")
            return
        draft.put(path, file)
        self.likes[path] = os.path.join(deed.copies, shelf(path))
        if source != path and live:
            self.origins[path] = self.origins.pop(source, source)
            if file.data != before.data:
                confine(draft, self.origins[path], path, moved=True)

    def _with_edits(self, path: str, before: File, after: File, live: File) -> File | None:
        """`before`, with what the user has done since. None leaves the file as it is."""
        if both := carry(after, live, before, path):
            if live.data != after.data:
                self.told[path] = ("merge", "Your later edit is kept.")
            return both
        if os.path.isabs(path) or is_bookkeeping(path):
            self.told[path] = ("keep", "It has changed too much since, so it stays.")
            return None
        self._displace(path, live, "Your later edit conflicts with the restored text.")
        return carry(after, live._replace(data=after.data), before, path)  # its mode and link

    def _target(self, path: str, link: str) -> str:
        root = os.path.realpath(self.draft.root)
        folder = os.path.realpath(os.path.dirname(os.path.join(root, path)))
        return portable(root, os.path.realpath(os.path.join(folder, link)))

    def _displace(self, path: str, file: File, reason: str) -> None:
        self.displaced.append((path, file.data, reason))


def owner(home: Home, path: str) -> Owner:
    entry = home.install.files.get(path) if home.install else None
    return entry.owner if entry else "user"
