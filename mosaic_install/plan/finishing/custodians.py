"""Readying a release's files for whoever keeps the home: git, a link farm or chezmoi."""

from collections.abc import Iterator

from mosaic_install.home.codec.shared import install_path, texts_path
from mosaic_install.home.files import File, LocalText
from mosaic_install.home.folders import upwards
from mosaic_install.home.paths import ATTRIBUTES, LOCAL, RECORD
from mosaic_install.home.record import Entry
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.finishing.secret_files import holds_secret
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.per_file.access import declared
from mosaic_install.system import shell
from mosaic_install.system.modes import HAS_MODES


def ready_files(draft: Draft) -> None:
    """For a run that installs or repairs."""
    if draft.home.record.installs:
        _keep_new_files(draft)
        _close_checked_out(draft)
    _tell_of_exposed_secrets(draft)


def ready_chezmoi(draft: Draft, secret_files: list[str]) -> None:
    """Only a plain upgrade of a home with no answers is spared the look for chezmoi."""
    before, after = draft.home.record.installs, draft.record.installs
    has_answers = any(install.answers for install in before.values())
    is_due = draft.intent.repairs or after.keys() - before.keys()
    if secret_files or is_due or (has_answers and draft.leaving and any(draft.changes())):
        from mosaic_install.plan.keeping.chezmoi_ignores import keep_out_of_chezmoi

        keep_out_of_chezmoi(draft, secret_files)


def tell_how_to_forget(draft: Draft) -> None:
    """Git sees that a file has gone, but chezmoi puts it back."""
    gone = [path for path, old, new in draft.changes() if old and not (new or old.link)]
    for name in sorted(draft.home.record.installs.keys() - draft.record.installs.keys()):
        gone += (install_path(name), texts_path(install_path(name)))
    if draft.home.record.installs and not draft.record.installs:
        gone += (RECORD, ATTRIBUTES)
    if not gone:
        return
    from mosaic_install.plan.keeping.custody import CHEZMOI_FORGET, chezmoi_of, real_place

    # `chezmoi forget` refuses what it is told to ignore.
    places = (real_place(draft, path) for path in gone if f"{LOCAL}/" not in path)
    chezmoi = chezmoi_of(draft)
    if chezmoi.source and (kept := [place for place in places if chezmoi.copy_of(place)]):
        command = shell.join([*CHEZMOI_FORGET, *kept])
        draft.notes.append(f"So that chezmoi brings no removed file back, run `{command}`.")


def _keep_new_files(draft: Draft) -> None:
    """A clone takes a file that the record has, and the commit lacks, for one that was deleted."""
    changes, moved = list(draft.changes()), set(draft.origins.values())
    added = [path for path, before, after in changes if not before and _is_new(draft, path, after)]
    retired = [
        path
        for path, before, after in changes
        if before and before.link and not after and path not in moved
        if draft.home.record.entry(path) and not draft.record.entry(path)
    ]
    if added or retired:
        from mosaic_install.plan.keeping.farm import follow_release

        follow_release(draft, added, retired)
        _tell_how_to_add(draft, added)


def _is_new(draft: Draft, path: str, file: File | None) -> bool:
    """Whether it is new with the release, and holds nothing that is for this machine alone."""
    entry = draft.record.entry(path)
    if not (entry and file):
        return any(
            path == layer.stamp for each in draft.manifests.values() for layer in each.layers
        )
    is_personal = entry.owner in ("user", "generated") and isinstance(entry.shipped, LocalText)
    if entry.closed or is_personal or draft.home.record.entry(path):
        return False
    return not file.link and file.data == entry.shipped.read()


def _tell_how_to_add(draft: Draft, added: list[str]) -> None:
    from mosaic_install.plan.keeping.custody import custody_of, real_place

    record = custody_of(draft, RECORD, soon=added)
    if not record.custodian:
        return
    copies = {real_place(draft, path): custody_of(draft, path, soon=added) for path in added}
    missed = [
        place
        for place, copy in copies.items()
        if not (copy.custodian or copy.withheld) and record.custodian.top in upwards(place)
    ]
    if missed:
        draft.notes.append(
            f"For the new files to reach your other machines through {record.custodian.name}, "
            f"run `{shell.join([*record.custodian.add, *missed])}`."
        )


def _private_files(draft: Draft) -> Iterator[tuple[str, Entry, File]]:
    for install in draft.record.installs.values():
        for path, entry in install.files.items():
            if entry.closed and isinstance(file := draft.read(path), File):
                yield path, entry, file


def _close_checked_out(draft: Draft) -> None:
    """Git keeps no mode, so a private file comes out of it as open as any other."""
    for path, entry, file in _private_files(draft) if HAS_MODES else ():
        if file.mode & 0o077 and file.mode == draft.new_mode(entry.executable):
            from mosaic_install.plan.keeping.custody import custody_of

            with draft.focused(draft.record.holder(path)):
                mode = declared(draft.manifest, path, entry).mode
            if not mode and custody_of(draft, path).is_tracked:
                draft.put(path, file._replace(mode=file.mode & 0o700))
                draft.report(FileReport(path, entry.owner, "update", "It is private again."))


def _tell_of_exposed_secrets(draft: Draft) -> None:
    for path, _, file in _private_files(draft):
        is_due = draft.intent.repairs or file != draft.home.read(path)
        if is_due and holds_secret(file):
            from mosaic_install.plan.keeping.custody import custody_of

            held = custody_of(draft, path)
            if held.custodian and held.is_tracked and not held.filter:
                draft.notes.append(
                    f"{path} holds a secret, and {held.custodian.name} keeps it unencrypted. Take "
                    "the file out of there, and replace the secret if others can read it."
                )
