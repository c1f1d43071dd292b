"""`move-key` and `remove-key`: which file each is for, and what the user is told."""

from collections.abc import Mapping, Sequence

from mosaic_install.home.files import Blob, File
from mosaic_install.merge.rekeying.steps import has_key, keyed_part
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.parking import park_copy
from mosaic_install.plan.merging.rekeying import carry_out, rekeying
from mosaic_install.plan.merging.sharing import co_holders
from mosaic_install.plan.migration.layers import from_record
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.standing import Standing
from mosaic_install.release.migrations import Migration, key_steps
from mosaic_install.release.release import Shipped
from mosaic_install.text.keys import KeyStep


def with_key_steps(
    draft: Draft,
    standing: Standing,
    shipped: Mapping[str, Shipped],
    migrations: Sequence[Migration],
    due: Sequence[Migration],
    lagged: Sequence[Migration] | None,
) -> Standing:
    """Enter each merged file's steps in its entry, where they stay for as long as it waits.

    `lagged` are due in the ignored files, if those are known to stand apart from the rest.
    """
    now, earlier = key_steps(due), key_steps([each for each in migrations if each not in due])
    late = key_steps(lagged or ())
    entries = {}
    for path, entry in standing.files.items():
        if path not in shipped or shipped[path].rule.owner == "user":
            continue
        names = dict.fromkeys((entry.lies_at or path, path))  # a rename needs no step
        lags = entry.ignored and lagged is not None
        own = late if lags else now
        steps = _joined(entry.key_steps, [step for name in names for step in own.get(name, ())])
        if not lags and (entry.waiting or entry.ignored or not draft.home.install):
            missed = [step for name in names for step in earlier.get(name, ()) if step not in steps]
            steps[:0] = _overdue(draft, path, entry.base, shipped[path].blob, missed)
        if steps or entry.key_steps:
            entries[path] = entry._replace(key_steps=tuple(steps))
    return standing.with_entries(entries)


def _joined(waiting: Sequence[KeyStep], steps: Sequence[KeyStep]) -> list[KeyStep]:
    """A step that has yet to be taken, and the one that takes it back, cancel out."""
    while waiting and steps and steps[0].undoes(waiting[-1]):
        waiting, steps = waiting[:-1], steps[1:]
    return [*waiting, *steps]


def _overdue(
    draft: Draft, path: str, old: Blob | None, shipped: Blob, steps: list[KeyStep]
) -> list[KeyStep]:
    """An adopted or ignored file may be older than its home. `old` shows from which step on."""
    if not (old and steps):
        return []
    form, base, new = draft.format_of(path), old.read(), shipped.read()
    for index, step in enumerate(steps):
        if has_key(base, step.old, form) and not has_key(new, step.old, form):
            return steps[index:]
    return []


def missed_by_copy(draft: Draft, path: str, base: Blob) -> list[KeyStep]:
    """The moves of keys that a file has taken since a copy of it, with this base, was parked."""
    install = draft.installed()
    entry = install.files.get(path)
    if not (entry and entry.base and install.migrations):
        return []
    if entry.base == base:  # the file has taken no release since
        return []
    steps = key_steps(from_record(draft, install.migrations, draft.manifest)).get(path, [])
    taken = [step for step in steps if step.new and step not in entry.key_steps]
    return _overdue(draft, path, base, entry.base, taken)


def rekey_users_files(
    draft: Draft,
    known: Sequence[Migration],
    due: Sequence[Migration],
    lagged: Sequence[Migration] | None,
) -> None:
    """A file that takes no text of the release's has no merge to wait for, so it changes now."""
    now, retired = key_steps(due), draft.home.install.retired if draft.home.install else {}
    every, late = key_steps(known), key_steps(lagged or ())
    for path in every | late:
        entry, live = draft.installed().files.get(path), draft.read(path)
        steps = now.get(path, [])
        old = retired.get(draft.origins.get(path, path)) or draft.home.record.entry(path)
        if old and old.ignored and lagged is not None:
            steps = late.get(path, [])
        elif entry and old and old.ignored:  # it may have been copied in from an older home
            missed = [step for step in every.get(path, ()) if step not in steps]
            steps = [*_overdue(draft, path, old.shipped, entry.shipped, missed), *steps]
        is_users = entry.owner == "user" if entry else not co_holders(draft, path)
        if not (steps and is_users and isinstance(live, File)):
            continue
        done = rekeying(draft, path, steps, entry.base if entry else None, live.data, b"")
        if done.result.mine != live.data:
            draft.write(path, done.result.mine)
            reason = done.told or "Its keys follow the release's."
            draft.report(FileReport(path, "user", "update", reason, yours=True, gist=done.gist))
            carry_out(draft, path, done)
        if done.result.stuck:
            reason = f"{done.told} Settle that in {path}, then discard this copy with --new."
            park_copy(draft, path, done.result.mine, reason)


def park_for_unknown_steps(draft: Draft, paths: Sequence[str]) -> None:
    """Any file or setting of the user's may be where only the later release reads it."""
    draft.note_once(
        "No record has the later release's migrations, so not all were taken back. "
        "Check that your own files and your answers are where this release expects them."
    )
    for path in paths:
        entry, live, form = draft.installed().files[path], draft.read(path), draft.format_of(path)
        if entry.replaced or entry.waiting:
            continue
        # Even a record without migrations says where files went.
        if not draft.home.install and draft.home.read(draft.origins.get(path, path)) is None:
            reason = (
                "The later release may have moved this file, and no record says where. If you have "
                f"it under another name, move it to {path}. Then discard this copy with --new."
            )
            park_copy(draft, path, entry.shipped.read(), reason)
            continue
        if not isinstance(live, File):
            continue
        mine, shipped = (
            keyed_part(data, form).outline for data in (live.data, entry.shipped.read())
        )
        if mine and not (shipped and shipped.text == mine.text):
            reason = (
                "The later release may have renamed or commented out keys, and no record says "
                f"which. Check your settings in {path}, then discard this copy with --new."
            )
            park_copy(draft, path, live.data, reason)
