"""Storing the notes on parked files, so that git gets just those whose source it would get."""

from collections.abc import Collection, Iterable, Mapping

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File, LocalText, digest
from mosaic_install.home.folders import upwards
from mosaic_install.home.items import ParkingNote, dump_note, listed_notes, note_files, parked
from mosaic_install.home.paths import LOCAL_NOTES, OLD_NOTES, PARKING_IGNORES, SHARED_NOTES
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import PRIVATE_FILE, Draft
from mosaic_install.plan.keeping.custody import (
    Custodian,
    custody_of,
    custody_of_source,
    is_closed,
    real_place,
    swept_from,
)
from mosaic_install.plan.keeping.farm import place_beside
from mosaic_install.system import shell
from mosaic_install.text.ignores import ignore_pattern

_NAME_LENGTH = 16


def write_notes(draft: Draft) -> None:
    """Every run decides anew, since a home may have become a repository or gained an ignore."""
    current = {path: note for path, note in draft.parked_notes().items() if draft.has(path)}
    draft.parking = None
    stored, listed = note_files(draft), listed_notes(draft)
    if not (current or stored or listed):
        return
    was_hidden = {*_hidden_in(draft), *_hidden_in(draft.home)}
    hidden = {path for path, note in current.items() if _is_hidden(draft, path, note, current)}
    still_listed = {path: note for path, note in listed.items() if path in hidden}
    if still_listed != listed:
        fields = draft.json(OLD_NOTES)
        draft.write_json(OLD_NOTES, {path: fields[path] for path in still_listed})

    files = {
        path: _store(draft, path, note, path in hidden)
        for path, note in current.items()
        if path not in still_listed
    }
    unused = stored.keys() - files.values()
    for file in {file for file in unused if not _is_anothers(draft, file, stored[file][0])}:
        draft.unfarmed.add(file)
        draft.remove(file)
    note_places = {OLD_NOTES if path in still_listed else LOCAL_NOTES for path in hidden}
    _update_ignores(draft, hidden | note_places, was_hidden)

    for path in sorted((was_hidden - hidden) & current.keys()):
        source = current[path].source or current[path].about
        draft.note_once(f"{path} is no longer hidden from git, since {source} is not.")
    fresh = current.keys() - hidden - parked(draft.home).keys()
    _tell_how_to_keep(draft, {path: (current[path], files[path]) for path in sorted(fresh)})


def _hidden_in(home: Home) -> set[str]:
    local = (path for file, (path, _) in note_files(home).items() if file.startswith(LOCAL_NOTES))
    return {*local, *listed_notes(home)}


def _is_anothers(draft: Draft, file: str, path: str) -> bool:
    """Whether git has brought a note without its parked file, which another clone still has."""
    if draft.has(path) or draft.home.has(path):
        return False
    return custody_of(draft, file).is_tracked and not custody_of(draft, path).is_tracked


def _is_hidden(draft: Draft, path: str, note: ParkingNote, others: Iterable[str]) -> bool:
    source, copy = custody_of_source(draft, note, others), custody_of(draft, path, soon=others)
    if copy.is_tracked:  # hiding it now would only take its note from the other clones
        return False
    if note.source is None:  # an older mosaic hid it, so it stays hidden until git wants it
        source = custody_of(draft, note.about, is_closed(draft, note.about))
        if not source.custodian:
            return True
    entry = draft.record.entry(note.about)
    if not source.is_exposed and entry and isinstance(entry.shipped, LocalText):
        return True  # it holds answers, and git cannot say yet whether its file will be ignored
    return bool(note.has_secret or source.withheld or source.filter not in (None, copy.filter))


def _store(draft: Draft, path: str, note: ParkingNote, is_hidden: bool) -> str:
    """A note is named for its content, so that two clones never write one name differently."""
    if note.source is None:  # an older mosaic parked it
        from mosaic_install.home.parked_base import base_in_snapshot

        entry = draft.record.entry(note.about)
        has_no_answers = entry and entry.shipped.shareable == entry.shipped
        base = base_in_snapshot(draft.home, path) if has_no_answers else None
        note = note._replace(source=note.about, base=base)
    data = dump_note(path, note if is_hidden else note._replace(is_private=False))
    file = f"{LOCAL_NOTES if is_hidden else SHARED_NOTES}/{digest(data)[:_NAME_LENGTH]}"
    if not draft.has(file):
        if not is_hidden:
            place_beside(draft, path, file)
        draft.put(file, File(data, PRIVATE_FILE))
    return file


def _tell_how_to_keep(draft: Draft, fresh: Mapping[str, tuple[ParkingNote, str]]) -> None:
    """Name the newly parked files that a commit would leave behind."""
    missed: dict[Custodian, list[str]] = {}
    for path, (note, file) in fresh.items():
        source = custody_of_source(draft, note)
        if source.custodian and source.is_stranded_in(custody_of(draft, path)):
            _refuse_if_swept(draft, path, note)
            missed.setdefault(source.custodian, []).extend(
                real_place(draft, p) for p in (path, file)
            )
    for custodian, places in missed.items():
        advice = "Resolve it before you commit"
        if all(custodian.top in upwards(place) for place in places):
            advice += f", or run `{shell.join([*custodian.add, *places])}`"
        draft.note_once(f"The parked text is not in {custodian.name}, as its file was. {advice}.")


def _refuse_if_swept(draft: Draft, path: str, note: ParkingNote) -> None:
    """Only an upgrade can wait for this to be mended: a rollback or a recovery has to go on."""
    if draft.leaving and (folder := swept_from(draft, path)):
        command = shell.join(["chezmoi", "chattr", "--recursive", "noexact", folder])
        raise MosaicError(
            "blocked",
            f"Your copy of {note.source} has to be parked, and `chezmoi apply` would delete it, "
            f"since {folder} is exact. Nothing was changed. Run: {command}",
        )


def _update_ignores(draft: Draft, hidden: set[str], was_hidden: set[str]) -> None:
    """Have each parking folder's `.gitignore` name just what is `hidden` in it, and itself."""
    for folder, ignore in PARKING_IGNORES.items():
        wanted = sorted(_within(folder, hidden))
        known = [ignore, *_within(folder, {*was_hidden, OLD_NOTES, LOCAL_NOTES})]
        if wanted or _within(folder, was_hidden):
            _ignore(draft, ignore, [ignore, *wanted] if wanted else [], known)


def _within(folder: str, paths: Collection[str]) -> list[str]:
    return [path for path in paths if path.startswith(f"{folder}/")]


def _ignore(draft: Draft, ignore: str, wanted: Iterable[str], known: Iterable[str]) -> None:
    """Keep parked files from git by name, since their folder may hold the user's own files too."""
    patterns = dict.fromkeys(map(_pattern, wanted))
    obsolete = set(map(_pattern, known)) - patterns.keys()
    lines = [line for line in (draft.data(ignore) or b"").splitlines() if line not in obsolete]
    present = set(lines)
    lines += (pattern for pattern in patterns if pattern not in present)
    if lines == (draft.data(ignore) or b"").splitlines():
        return
    if lines:
        draft.write(ignore, b"\n".join(lines) + b"\n")
    else:
        draft.remove(ignore)


def _pattern(path: str) -> bytes:
    return ignore_pattern(path.partition("/")[2])
