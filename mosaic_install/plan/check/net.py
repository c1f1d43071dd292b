"""Finding the files that may hold the user's text, and parking any that would lose some."""

from collections.abc import Iterable

from mosaic_install.home.files import Blob, File
from mosaic_install.home.items import parked
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.home.record import Entry, Record
from mosaic_install.plan.check.subject import Subject
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Change, FileReport
from mosaic_install.results.report import Gist

_REASON = "A safety check found that some of your text would have been lost, or lost its place"
_GIST = Gist("A safety check found text of yours missing, and kept it in .review/.", is_task=True)


def park_losses(draft: Draft, changes: Iterable[Change]) -> None:
    """Park the old copy of each of these files, if the draft would lose a statement of it."""
    if doubtful := _doubtful(draft, changes):
        _park_lossy(draft, doubtful)


def _park_lossy(draft: Draft, doubtful: list[Subject]) -> None:
    from mosaic_install.plan.check.survival import Survival  # most runs touch no text of the user's
    from mosaic_install.plan.keeping.parking import name_in_review, park

    survival = Survival(draft)
    losses = [(subject, lost) for subject in doubtful if (lost := survival.first_lost(subject))]
    was_parked = parked(draft.home)
    for subject, lost in losses:
        about = name_in_review(subject.destination)
        reason = f'{_REASON}: "{lost[:60]}".'
        # A merge that has lost a statement would lose it again, so that copy goes back whole.
        base = None if _is_merged(draft, subject) else subject.base
        data = draft.home.data(subject.path) or b""
        place = park(draft, about, data, about, reason, base, subject.path)
        if subject.path in was_parked:  # so that resolving it again can end
            draft.parked_notes()[place] = draft.parked_notes()[place]._replace(kept_whole=True)
        told = f"{reason} Your copy is in {place}."
        origin = None if subject.path == place else subject.path
        draft.report(FileReport(place, "user", "park", told, origin, yours=True, gist=_GIST))


def _is_merged(draft: Draft, subject: Subject) -> bool:
    entry = draft.record.entry(subject.destination)
    return entry is not None and not entry.replaced


def _doubtful(draft: Draft, changes: Iterable[Change]) -> list[Subject]:
    """The changed files that are not shipped text, kept whole, merged or given up."""
    changes = sorted(
        change
        for change in changes
        if change.before and not is_bookkeeping(change.path)
        if None not in draft.waivers.get(change.path, ())
    )
    if not changes:
        return []
    before, after = _by_place(draft.home.record), _by_place(draft.record)
    destinations = draft.destinations()
    shipped_at = {e.shipped.digest: path for path, e in after.items() if path not in before}
    was_parked = parked(draft.home)
    in_review = {draft.data(path) for path in draft.parked_notes() if draft.has(path)}
    # The merge check has answered for a file that is just its merge from a shipped text.
    merged_from: dict[tuple[bytes, bytes | None], Blob] = {
        (side, merged.data): Blob.of(base)
        for (_, base, *sides), merged in draft.merges.items()
        if merged.data is not None
        for side in sides
    }
    found = []
    for path, file, _ in changes:
        assert file
        note, destination = was_parked.get(path), destinations.get(path, path)
        if note and not draft.has(destination):
            destination = note.about
        old, new = before.get(note.about if note else path), after.get(destination)
        name = draft.digest(file.data)
        if old and old.base and old.base.digest == name:  # most are unedited
            continue
        ancestors = [*draft.ancestors.get(path, ()), *_texts(old), *_of_all_holders(draft, path)]
        if note and note.base:
            ancestors.insert(0, Blob.of(note.base))
        if any(text.digest == name for text in ancestors) or file.data in in_review:
            continue
        twin = draft.read(shipped_at[name]) if not old and name in shipped_at else None
        if isinstance(twin, File) and twin.data == file.data:
            continue  # no record knew it, but the release has just that text under another name
        result = draft.data(destination) if draft.has(destination) else None
        if result == file.data:
            continue
        data = _past_key_steps(draft, path, file.data, ancestors)
        if result == data or merged_from.get((data, result)) in ancestors:
            continue
        overrides = tuple(entry.overrides for entry in (old, new) if entry and entry.overrides)
        found.append(Subject(path, data, destination, ancestors, _texts(new), overrides))
    return found


def _past_key_steps(draft: Draft, path: str, data: bytes, ancestors: list[Blob]) -> bytes:
    """A text as its key steps left it, if they lost nothing. Their base joins `ancestors`."""
    for moved in draft.keys_moved.get(path, ()):
        from mosaic_install.plan.check.rekeyed import is_faithful

        if is_faithful(data, ancestors, moved):
            ancestors.append(Blob.of(moved.base))
            data = moved.mine
    return data


def _by_place(record: Record) -> dict[str, Entry]:
    installs = record.installs.values()
    retired = {path: entry for install in installs for path, entry in install.retired.items()}
    files = {path: entry for install in installs for path, entry in install.files.items()}
    return retired | files | {entry.lies_at: entry for entry in files.values() if entry.lies_at}


def _of_all_holders(draft: Draft, path: str) -> list[Blob]:
    """Several frameworks may have entries in one file."""
    installs = draft.home.record.installs.values()
    return [text for install in installs for text in _texts(install.files.get(path))]


def _texts(entry: Entry | None) -> list[Blob]:
    return list(dict.fromkeys(filter(None, (entry.base, entry.shipped)))) if entry else []
