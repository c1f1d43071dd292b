"""Rollback: undo the runs back to a snapshot, newest first, and keep the edits made since."""

from collections.abc import Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.effects import release_digest
from mosaic_install.home.paths import OWN_FOLDER, UNDO_PREFIX
from mosaic_install.home.run import Run
from mosaic_install.home.snapshots import Snapshot
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.undo.changes import recorded_changes
from mosaic_install.plan.undo.gaps import changes_across
from mosaic_install.plan.undo.reporting import park_and_report
from mosaic_install.plan.undo.rewind import Rewind
from mosaic_install.plan.undo.runs import RunToUndo, runs_to_undo
from mosaic_install.plan.undo.sides_taken import with_typing_as_edits
from mosaic_install.plan.undo.typed import typed_files
from mosaic_install.sources.memory import memory_path, tags_to_keep


def plan_rollback(home: Home, name: str | None) -> Draft:
    """Go back to before the run that made the snapshot `name`, or before the last upgrade."""
    rewind, runs = Rewind(home), runs_to_undo(home, name)
    draft = rewind.draft
    if not runs:
        draft.notes.append(f"The run that made {name} has been undone already.")
        return draft
    target = runs[-1].run
    lost: list[Run] = []  # the runs since the last one undone, if one of them has no snapshot
    for each in runs:
        run = each.run
        must_go = run is target or run.role in ("milestone", "rollback")
        snapshot = _snapshot(home, each)
        if lost and snapshot and run.migration:
            _cross(rewind, lost, snapshot)
            lost = []
        if lost or (must_go and not snapshot):
            lost.append(run)
        elif snapshot and (must_go or run.role != "own words"):
            _undo(rewind, run, snapshot, keep_typed=run.role == "choices" and run is not target)
        else:
            draft.notes.append(f"The {run.command} of {run.time} is kept, as an edit of yours.")
    if lost:
        raise _gone(home, lost[0], target)
    assert snapshot  # the target's
    pinned_then = bool(snapshot.effects.record and snapshot.effects.record.changed_signers)
    draft.for_each(lambda: _keep_pins(draft, pinned_then))
    for blob in draft.record.blobs().values():
        blob.read()  # so that a dry run finds an altered snapshot too
    draft.undoes = target.number
    draft.undone = [run.automatic() for run in rewind.undone]
    park_and_report(rewind)
    return draft


def _snapshot(home: Home, each: RunToUndo) -> Snapshot | None:
    """A run's snapshot or, if that has been pruned, the undo data that it left."""
    run = each.run
    if not (run.snapshot and run.seal):
        return None
    names = [] if each.name_is_reused else [run.snapshot]
    folders = map(home.snapshot, (*names, UNDO_PREFIX + run.seal))
    folder = next(filter(probes.is_folder, folders), None)
    return Snapshot(folder, run.seal) if folder else None


def _undo(rewind: Rewind, run: Run, snapshot: Snapshot, keep_typed: bool) -> None:
    draft, change = rewind.draft, snapshot.effects.record
    if change and change.release != release_digest(draft.record):
        raise MosaicError(
            "changed-elsewhere",
            f"The record in {draft.place(OWN_FOLDER)} was changed after the {run.command} of "
            f"{run.time}, by something other than mosaic on this machine (a git pull?). Nothing "
            f"was changed. Undo that first, or copy what you need from {run.snapshot}.",
        )
    record = snapshot.old_record() if change else draft.record
    changes = recorded_changes(snapshot)
    if keep_typed and snapshot.effects.typed is not False and record.installs:
        started = Draft(draft)
        started.record = record
        changes = changes._replace(typed=typed_files(changes, started))
        changes = with_typing_as_edits(changes, started)
    rewind.undo(changes)
    draft.record = record
    snapshot.close()
    draft.notes.append(f"Undoes the {run.command} of {run.time} (run {run.number}).")


def _cross(rewind: Rewind, lost: Sequence[Run], migration: Snapshot) -> None:
    """Go back across runs whose snapshots are gone, to the home as a migration left it."""
    draft = rewind.draft
    rewind.undo(changes_across(lost, migration, draft))
    draft.record = migration.new_record()
    first, last = lost[-1].time, lost[0].time
    draft.notes.append(f"Undoes the runs from {first} to {last}, whose snapshots are gone.")


def _gone(home: Home, lost: Run, target: Run) -> MosaicError:
    release = f"release {target.old}" if target.old else "the old release"
    cause = "its snapshot is gone" if lost.snapshot else "as a first install, it made no snapshot"
    by_hand = ""
    if lost is not target and target.snapshot:
        by_hand = f"copy what you need from {home.place(target.snapshot)}, or "
    return MosaicError(
        "no-snapshot",
        f"The {lost.command} of {lost.time} cannot be undone: {cause}. Nothing was changed. "
        f"Name a later snapshot, or {by_hand}upgrade to {release} with --force.",
    )


def _keep_pins(draft: Draft, pinned_then: bool) -> None:
    """Pinned signers go only with the run that pinned them, and a tag once seen stays known."""
    home, install, memory = draft.home, draft.installed(), memory_path(draft)
    # The first framework may have had no name then.
    with home.focused(None if home.install else next(iter(home.record.installs), None)):
        if not home.install or (home.install.name != install.name and install.name):
            return
        source, remembered = home.install.source, home.json(memory_path(home))
    if source.get("signers") and not pinned_then:
        draft.install = install._replace(source={**install.source, "signers": source["signers"]})
    tags = tags_to_keep(source, remembered, draft.json(memory))
    tags.pop(install.source.get("tag", ""), None)  # the record has that one
    if tags:
        draft.write_json(memory, draft.json(memory) | {"tags": tags})
