"""What there is to undo: as a snapshot recorded it, or worked out for runs that have none."""

from collections.abc import Mapping
from typing import NamedTuple

from mosaic_install.home.files import File
from mosaic_install.home.record import Entry, Install
from mosaic_install.home.snapshots import Snapshot
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft, parents
from mosaic_install.plan.pairing import find_renames
from mosaic_install.plan.undo.carry import carry
from mosaic_install.release.manifest import installed_manifest

Changes = dict[str, tuple[File | None, File | None]]


class Deed(NamedTuple):
    """What one or more runs did to the files."""

    changes: Changes
    """What stood at each path before, and after."""
    moves: Mapping[str, str]
    folders: Mapping[str, int | None]
    """The folders that were removed, with their modes, and (None) those that were made."""
    copies: str
    """The folder of the snapshot whose copies have each file's group and access list."""


def recorded(snapshot: Snapshot) -> Deed:
    effects = snapshot.effects
    changes = {path: (snapshot.before(path), snapshot.after(path)) for path in effects.changes}
    made = {folder: None for folder in effects.made if not folder.startswith(".mosaic")}
    return Deed(changes, effects.moves, made | effects.removed, snapshot.folder)


def since(migration: Snapshot, then: Install, home: Home) -> Deed:
    """The upgrades from a migration, which left the record `then`, to `home`, as if they were one.

    Each file is given what they would have made of it had nobody touched it meanwhile, so all
    else that it holds counts as a later edit.
    """
    old, new = _by_place(then), _by_place(home.install)
    renames = find_renames(*({p: e.base for p, e in each.items() if e.base} for each in (old, new)))
    changes: Changes = {}
    moves = {}
    for path, entry in old.items():
        before, successor = migration.after(path), renames.get(path, path)
        if successor not in new:
            changes[path] = (before, None)
        elif before:
            after = _upgraded(before, entry, new[successor], home, successor)
            if successor == path:
                changes[path] = (before, after)
            else:
                changes |= {path: (before, None), successor: (None, after)}
                moves[path] = successor
    for path in sorted(new.keys() - old.keys() - set(renames.values())):
        if base := new[path].base:  # with no base it may be the user's own
            changes[path] = (None, File(base.read(), 0))
    migrated = Draft(home)
    migrated.install = then
    for path in sorted(_stamps(migrated) | _stamps(home)):
        stamp = home.read(path)
        changes[path] = (migration.after(path), stamp if isinstance(stamp, File) else None)
    added = (path for path, (before, after) in changes.items() if after and not before)
    folders = dict.fromkeys(folder for path in added for folder in parents(path))
    changes = {path: pair for path, pair in changes.items() if pair[0] != pair[1]}
    return Deed(changes, moves, folders, migration.folder)


def _by_place(install: Install | None) -> dict[str, Entry]:
    """A file that waits to move counts where it still lies, and one yet to arrive not at all."""
    files = install.files.items() if install else ()
    return {e.at or path: e for path, e in files if e.base or e.at or e.waiting != "blocked"}


def _upgraded(file: File, old: Entry, new: Entry, home: Home, path: str) -> File:
    if new.owner == "user" or not new.base or new.base == old.base:
        return file
    shipped = file._replace(data=new.base.read())
    if old.executable != new.executable and isinstance(live := home.read(path), File):
        shipped = shipped._replace(mode=live.mode)
    both = old.base and carry(file._replace(data=old.base.read()), file, shipped, path)
    return both or shipped


def _stamps(home: Home) -> set[str]:
    return {layer.stamp for layer in installed_manifest(home).layers} if home.install else set()
