"""What a run did to the files, with their texts, as a rollback takes it back."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from mosaic_install.home.paths import REVIEW, is_own
from mosaic_install.home.snapshots import Snapshot, copy_path
from mosaic_install.plan.model import Change


class RunChanges(NamedTuple):
    files: Mapping[str, Change]
    moves: Mapping[str, str]
    """The new path of each file that moved, by its old one."""
    folders: Mapping[str, int | None]
    """The folders that were removed, with their modes, and (None) those that were made."""
    snapshot: Snapshot
    typed: frozenset[str] = frozenset()
    """The files into which the run put words that the user typed. These stay, as their edits."""

    def copy_of(self, path: str) -> str:
        """The snapshot's copy of a file, which has its group and access list."""
        return os.path.join(self.snapshot.folder, copy_path(path, self.snapshot.effects.suffix))

    def automatic(self) -> list[Change]:
        """The changes that mosaic made, which are those that a rollback undoes."""
        return [change for change in self.files.values() if change.path not in self.typed]


def recorded_changes(snapshot: Snapshot) -> RunChanges:
    effects = snapshot.effects
    files = {p: Change(p, snapshot.before(p), snapshot.after(p)) for p in effects.changes}
    made = {
        folder: None for folder in effects.made if folder.startswith(REVIEW) or not is_own(folder)
    }
    return RunChanges(files, effects.moves, made | effects.removed, snapshot)
