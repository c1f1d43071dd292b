"""A home whose last run has committed and not finished, seen as it will be."""

from collections.abc import Mapping

from mosaic_install.home.codec.bases import Bases
from mosaic_install.home.effects import file_of
from mosaic_install.home.files import File, Node, Obstacle
from mosaic_install.home.journal import Journal, folder_now
from mosaic_install.home.remaining import remaining
from mosaic_install.home.site import Site
from mosaic_install.home.view import Home, LoadRecord


class Unfinished(Home):
    unfinished = True

    def __init__(self, site: Site, load_record: LoadRecord, journal: Journal) -> None:
        super().__init__(site, load_record)
        self.journal = journal
        pending, self.edited = remaining(journal)
        if journal.effects.record:
            coming = (each for each in journal.renames if each.kind == "bases" and each.adds)
            self.bases = Bases(*(journal.pack(each.path) for each in coming), *self.packs())
        self._coming: dict[str, File | None] = {}
        # A path that is done counts too: a run that is undoing itself may yet take it back.
        after = {each.path: each.after for each in journal.renames if each.kind == "own file"}
        after |= {path: change.after for path, change in journal.effects.changes.items()}
        waiting = {rename.path for rename in pending} - self.edited
        texts = Bases(journal.texts)
        try:
            for path, known in after.items():
                file = file_of(known, texts.read)
                if path in waiting or (path not in self.edited and self._is_on_disk(path, file)):
                    self._coming[path] = file
        finally:
            texts.close()

    def _is_on_disk(self, path: str, file: File | None) -> bool:
        return super().read_afresh(path) == file

    def assume(self, files: Mapping[str, File | None]) -> None:
        """Show these files too as already written."""
        self._coming.update(files)
        self.seen.update(files)

    def read_afresh(self, path: str) -> Node:
        if path in self._coming and not self._becomes_folder(path):
            return self._coming[path]
        if self.is_folder(path):
            return Obstacle(path, "is a folder, where a file belongs")
        node = super().read_afresh(path)
        gone = isinstance(node, Obstacle) and (
            node.path in self._coming or node.path in self.journal.effects.removed
        )
        return None if gone else node

    def names(self, folder: str) -> list[str]:
        prefix = f"{folder}/" if folder else ""
        names = set(super().names(folder))
        for name in list(names):
            path = prefix + name
            emptied = path in self.journal.effects.removed and not self.names(path)
            if emptied or path in self._coming:
                names.remove(name)
        for path, file in self._coming.items():
            if file and path.startswith(prefix):
                names.add(path[len(prefix) :].partition("/")[0])
        return sorted(names - {""})

    def is_folder(self, path: str) -> bool:
        if path in self.journal.effects.made or path in self.journal.effects.removed:
            return bool(self.names(path))
        return super().is_folder(path)

    def snapshot(self, name: str) -> str:
        coming = (each for each in self.journal.renames if each.path == name and each.adds)
        return next(map(folder_now, coming), None) or super().snapshot(name)

    def _becomes_folder(self, path: str) -> bool:
        """Whether a file that is going gives its name to a folder."""
        return path in self.journal.effects.made
