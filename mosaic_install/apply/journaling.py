"""From a prepared Plan to its journal, and the content of every file to stage. Writes nothing."""

import os
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mosaic_install.apply.prepare import Prepared, Write, place_of
from mosaic_install.apply.pruning import Pruning, prune
from mosaic_install.apply.recording import record_files
from mosaic_install.apply.stems import with_stems
from mosaic_install.home import history, probes, reach, snapshots
from mosaic_install.home.codec.effects import dump_index, seal_of
from mosaic_install.home.codec.record import dump_record
from mosaic_install.home.effects import (
    Effects,
    Fingerprint,
    RecordChange,
    Transition,
    entry_fingerprint,
    fingerprint,
    release_digest,
    signers,
)
from mosaic_install.home.files import Blob, File, changes_hands, digest
from mosaic_install.home.journal import Journal, Rename
from mosaic_install.home.paths import BACKUP_SUFFIX, BASES, LOCAL, LOCAL_RECORD, STAGE_PREFIX
from mosaic_install.home.run import Run
from mosaic_install.home.view import Home
from mosaic_install.plan.model import Plan


class Texts(dict[str, bytes]):
    """All that a run writes or replaces, by digest."""

    def add(self, file: File) -> Fingerprint:
        known = fingerprint(file)
        self[known.digest] = file.data
        return known


class Journaled(NamedTuple):
    """A run that is ready to be staged."""

    journal: Journal
    texts: Texts
    snapshot: str | None
    undo_data: dict[str, str]
    """For each new folder of undo data, the snapshot that its files come from."""
    packs: Mapping[str, list[Blob]]
    """The files of recorded texts to write, by path."""
    old_record: bytes | None
    """For the snapshot, if the run replaces it."""
    snapshot_index: bytes
    """Empty if there is no snapshot."""


class _NewRecord(NamedTuple):
    """What a run writes of the record. By default, nothing."""

    files: Mapping[str, bytes | None] = {}
    packs: Mapping[str, list[Blob]] = {}
    pack_renames: Sequence[Rename] = ()
    replaced: bytes | None = None
    change: RecordChange | None = None


def make_journal(prepared: Prepared) -> Journaled:
    home, plan = prepared.home, prepared.plan
    texts = Texts()
    changes = {
        path: Transition(before and texts.add(before), after and texts.add(after))
        for path, before, after in plan.changes
    }
    renames = [_file_rename(write, changes[write.path]) for write in prepared.writes]
    record = _new_record(home, plan, texts)
    renames += record.pack_renames
    untouched = _add_whole_home(home, plan, texts) if plan.preserve else {}
    made, removed = _folders(home, plan, renames)
    effects = Effects(
        changes=changes,
        moves=dict(plan.moves),
        made=made,
        removed=removed,
        record=record.change,
        untouched=untouched,
        typed=plan.intent.typed,
        suffix="" if _leaves_legacy(plan) else BACKUP_SUFFIX,
    )

    head = history.head(home)
    is_first = not head.number and _only_installs(plan)
    snapshot = None if is_first else snapshots.free_name(home.site, plan.leaving)
    index = dump_index(effects) if snapshot else b""
    run = _run(plan, head.number + 1, snapshot, index)
    pruning = prune(home, head, run)
    head = head._replace(snapshots=pruning.snapshots, undo_data=pruning.undo_data)
    own_files = {**record.files, **history.files_adding(run, head)}
    renames += (_own_rename(home, path, data, texts) for path, data in own_files.items())
    renames += _folder_renames(home, snapshot, pruning)

    renames = [rename for rename in renames if _changes_something(rename)]
    renames.sort(key=lambda rename: rename.adds)
    stage = place_of(home, f"{LOCAL}/{STAGE_PREFIX}{os.urandom(4).hex()}")
    journal = with_stems(Journal(home.real, stage, renames, effects, plan.closed))
    return Journaled(
        journal, texts, snapshot, pruning.added_undo_data, record.packs, record.replaced, index
    )


def _new_record(home: Home, plan: Plan, texts: Texts) -> _NewRecord:
    is_current = home.stored.is_current
    if is_current and not plan.changes_record:
        return _NewRecord()
    files, packs = record_files(home, plan.after)
    renames = []
    for path, blobs in packs.items():
        place = os.path.realpath(place_of(home, path))
        renames.append(Rename("bases", path, place, probes.exists(place), adds=blobs is not None))
    if probes.is_link(link := place_of(home, BASES)):  # which would be left leading nowhere
        renames.append(Rename("bases", BASES, link, removes=True, adds=False))
    is_as_stored = is_current and plan.before is home.stored.record
    old = home.data(LOCAL_RECORD) if is_as_stored else dump_record(plan.before)
    if not is_current:  # some texts were made up anew, and no file holds them yet
        made_up = (blob for blob in plan.before.blobs().values() if blob.fetch != home.bases.read)
        texts.update((blob.digest, blob.read()) for blob in made_up)
    written = {path: blobs for path, blobs in packs.items() if blobs is not None}
    return _NewRecord(files, written, renames, old, _record_change(plan, old, files[LOCAL_RECORD]))


def _only_installs(plan: Plan) -> bool:
    """`uninstall` undoes such a run, so as a home's first it needs no snapshot."""
    replaces = plan.before.installs or any(change.before for change in plan.changes)
    return plan.intent.may_start and not (replaces or plan.adopted)


def _leaves_legacy(plan: Plan) -> bool:
    """Whether the run migrates a home of a legacy version. Its snapshot is that home, as it was."""
    return bool(plan.preserve) and any(
        each.old in install.manifest.get("legacy", {}).get("versions", ())
        for each in plan.frameworks
        if (install := plan.after.installs.get(each.name or ""))
    )


def _record_change(plan: Plan, old: bytes | None, new: bytes | None) -> RecordChange:
    return RecordChange(
        old=digest(old) if old else None,
        new=digest(new) if new else None,
        release=release_digest(plan.after),
        changed_signers=_changes_signers(plan),
    )


def _changes_signers(plan: Plan) -> bool:
    """A framework that comes or goes with its own keys changes nobody else's."""
    before, after = signers(plan.before), signers(plan.after)
    if staying := plan.before.installs.keys() & plan.after.installs.keys():
        return any(before.get(name) != after.get(name) for name in staying)
    return [*before.values()] != [*after.values()]


def _add_whole_home(home: Home, plan: Plan, texts: Texts) -> dict[str, Fingerprint]:
    """Add the rest of what a migration leaves, for a rollback that finds later snapshots gone.

    Returns the files that the migration does not change.
    """
    entries = (entry for each in plan.after.installs.values() for entry in each.files.values())
    waiting_to_move = (entry.lies_at for entry in entries if entry.lies_at)
    changed = {change.path for change in plan.changes}
    untouched = {}
    for path in (*plan.preserve, *waiting_to_move):
        if path not in changed and isinstance(file := home.read(path), File):
            untouched[path] = texts.add(file)
    for name, blob in plan.after.blobs().items():
        if name not in texts:
            texts[name] = blob.read()
    return untouched


def _file_rename(write: Write, change: Transition) -> Rename:
    """Without links, a Write's files are its Change's, whose digests are known already."""
    before, after = change
    if (before and before.link) or (after and after.link):
        before, after = (file and entry_fingerprint(file) for file in (write.before, write.after))
    return Rename.of_file("file", write.path, write.place, before, after)


def _own_rename(home: Home, path: str, data: bytes | None, texts: Texts) -> Rename:
    old = home.read(path)
    before = fingerprint(old._replace(link=None)) if isinstance(old, File) else None
    after = texts.add(File(data, 0o600)) if data else None
    return Rename.of_file("own file", path, os.path.realpath(place_of(home, path)), before, after)


def _folder_renames(home: Home, snapshot: str | None, pruning: Pruning) -> Iterator[Rename]:
    if snapshot:
        yield Rename("snapshot", snapshot, place_of(home, snapshot), removes=False, adds=True)
    for path in pruning.removed_snapshots:
        yield Rename("snapshot", path, place_of(home, path), removes=True, adds=False)
    for path in pruning.added_undo_data:
        yield Rename("undo data", path, place_of(home, path), removes=False, adds=True)
    for path in pruning.removed_undo_data:
        yield Rename("undo data", path, place_of(home, path), removes=True, adds=False)


def _changes_something(rename: Rename) -> bool:
    if rename.before and rename.after:
        return rename.before != rename.after or changes_hands(rename.before, rename.after)
    return rename.removes or rename.adds


def _folders(
    home: Home, plan: Plan, renames: list[Rename]
) -> tuple[dict[str, int | None], dict[str, int]]:
    """The folders to make, and those to remove."""
    asked = {place_of(home, folder): mode for folder, mode in plan.folders.items()}
    wanted = {os.path.dirname(rename.place) for rename in renames if rename.adds}
    wanted |= {folder for folder, mode in asked.items() if mode}
    if reach.is_wary():  # a folder that came back would take the owner of the one above it
        asked = {f: mode for f, mode in asked.items() if mode or not _has_own_owner(f)}
    # A new file may take the name of a folder, which then has to go.
    asked |= {rename.place: None for rename in renames if rename.adds and not rename.removes}
    made = {}
    for folder in wanted:
        while not probes.is_folder(folder):
            made[home.real.path(folder)] = asked.get(folder)
            folder = os.path.dirname(folder)
    removed = {
        home.real.path(folder): stat.S_IMODE(os.stat(folder).st_mode)
        for folder, mode in asked.items()
        if not mode and folder not in wanted and probes.is_plain_folder(folder)
    }
    return dict(sorted(made.items())), dict(sorted(removed.items()))


def _has_own_owner(folder: str) -> bool:
    if not probes.is_folder(folder):
        return False
    own, above = os.lstat(folder), os.stat(os.path.dirname(folder))
    return (own.st_uid, own.st_gid) != (above.st_uid, above.st_gid)


def _run(plan: Plan, number: int, snapshot: str | None, index: bytes) -> Run:
    frameworks = plan.changed_frameworks
    return Run(
        number=number,
        time=time.strftime(history.TIME_FORMAT, time.gmtime()),
        command=plan.intent.label,
        role=plan.role,
        old=_versions(plan, [(each.name, each.old) for each in frameworks if each.was_there]),
        new=_versions(plan, [(each.name, each.new) for each in frameworks if each.is_there]),
        files=len(plan.files),
        snapshot=snapshot,
        seal=seal_of(index) if snapshot else None,
        migration=bool(plan.preserve),
        undoes=plan.undoes,
        framework=frameworks[0].name if frameworks and not _has_several(plan) else None,
    )


def _has_several(plan: Plan) -> bool:
    return len(plan.before.installs) > 1 or len(plan.after.installs) > 1


def _versions(plan: Plan, releases: list[tuple[str | None, str | None]]) -> str | None:
    """In a home of several frameworks, each version comes after its framework's name."""
    if not _has_several(plan):
        return releases[0][1] if releases else None
    return ", ".join(" ".join(filter(None, release)) for release in releases) or None
