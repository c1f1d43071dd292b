"""A file that holds a secret answer is for its owner alone, and not for git."""

from mosaic_install.home.files import File
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.masking import has_secret
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.per_file.access import outsiders
from mosaic_install.system.modes import HAS_MODES
from mosaic_install.text.encoding import decode


def close_secrets(draft: Draft) -> None:
    """Close each file that a secret newly arrives in: parked, lifted, restored or resolved."""
    installs = (*draft.record.installs.values(), *draft.home.record.installs.values())
    if not any(any(install.secrets()) for install in installs):
        return
    newly_closed = {
        path
        for install in draft.record.installs.values()
        for path, entry in install.files.items()
        if entry.closed and (old := draft.home.record.entry(path)) and not old.closed
    }
    changed = {change.path for change in draft.changes() if not is_bookkeeping(change.path)}
    # Windows gives a file its readers only as it is written.
    for path in sorted(changed | newly_closed if HAS_MODES else changed):
        file, entry, barred = draft.read(path), draft.record.entry(path), 0o077
        if not isinstance(file, File):
            continue
        if entry:
            if not entry.closed and file.data == entry.shipped.read():
                continue  # it has no secret's placeholder, so a match is chance
            with draft.focused(draft.record.holder(path)):
                barred = outsiders(draft.manifest, path)
            before = draft.home.read(draft.origins.get(path, path))
            if path not in newly_closed and isinstance(before, File) and holds_secret(before):
                barred &= ~before.mode  # the user has opened it
        if file.mode & barred and holds_secret(file):
            draft.put(path, file._replace(mode=file.mode & ~barred))
            if entry and path not in changed:
                draft.report(FileReport(path, entry.owner, "update", "It is private now."))


def hide_secrets(draft: Draft) -> None:
    """Keep each of the release's files that a secret newly arrives in out of git.

    A service's folder has to hold live files only, so it gets no `.gitignore`.
    """
    if draft.site.state or not any(any(each.secrets()) for each in draft.record.installs.values()):
        return
    for path, _, after in list(draft.changes()):
        entry = draft.record.entry(path)
        is_secret = entry and entry.closed and after and holds_secret(after)
        if is_secret and not _had_secret(draft, path):
            from mosaic_install.plan.keeping.ignoring import keep_secret_out

            keep_secret_out(draft, path)


def _had_secret(draft: Draft, path: str) -> bool:
    before = draft.home.read(draft.origins.get(path, path))
    return isinstance(before, File) and holds_secret(before)


def holds_secret(file: File) -> bool:
    return has_secret(decode(file.data) or "")
