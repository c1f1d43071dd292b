"""A file that holds a secret answer is for its owner alone, and not for git."""

import os

from mosaic_install.home.files import File
from mosaic_install.home.paths import REVIEW, is_bookkeeping
from mosaic_install.masking import has_secret
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.per_file.access import outsiders
from mosaic_install.text.encoding import decode


def close_secrets(draft: Draft) -> None:
    """Close each file that a secret newly arrives in: parked, lifted, restored or resolved."""
    if not _knows_secrets(draft):
        return
    newly_closed = {
        path
        for install in draft.record.installs.values()
        for path, entry in install.files.items()
        if entry.closed and (old := draft.home.record.entry(path)) and not old.closed
    }
    changed = {change.path for change in draft.changes() if not is_bookkeeping(change.path)}
    for path in sorted(changed | newly_closed):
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


def hide_secrets(draft: Draft) -> list[str]:
    """Keep each file that holds a secret out of git. Returns those files."""
    if not _knows_secrets(draft):
        return []
    from mosaic_install.plan.keeping.ignoring import keep_secret_out, stop_ignoring

    changes = [each for each in draft.changes() if not os.path.isabs(each.path)]
    paths = {change.path for change in changes if not is_bookkeeping(change.path)}
    if changes or draft.leaving or draft.intent.repairs:
        installs = draft.installs_before_and_after()
        paths |= {path for each in installs for path, entry in each.files.items() if entry.closed}
    paths -= {layer.stamp for each in draft.manifests.values() for layer in each.layers}
    hidden = [path for path in sorted(paths) if _is_secrets_file(draft, path)]
    for path in hidden:
        entry = draft.record.entry(path)
        if not path.startswith(f"{REVIEW}/"):  # a parked copy is hidden with its note
            is_filled_in = bool(entry and entry.closed) and not _had_secret(draft, path)
            keep_secret_out(draft, path, must=is_filled_in)
    for path, before, after in changes:
        if before and not after and holds_secret(before):
            stop_ignoring(draft, path)
    return hidden


def _knows_secrets(draft: Draft) -> bool:
    return any(any(install.secrets()) for install in draft.installs_before_and_after())


def _is_secrets_file(draft: Draft, path: str) -> bool:
    """In a shipped text with no secret's placeholder, a match is chance."""
    file, entry = draft.read(path), draft.record.entry(path)
    if file and entry and entry.closed and path in draft.origins and _had_secret(draft, path):
        return True  # `way_of` let it move only because it will be ignored
    if not (isinstance(file, File) and holds_secret(file)):
        return False
    return not entry or entry.closed or not has_secret(decode(entry.shipped.read()) or "")


def _had_secret(draft: Draft, path: str) -> bool:
    before = draft.home.read(draft.origins.get(path, path))
    return isinstance(before, File) and holds_secret(before)


def holds_secret(file: File) -> bool:
    return has_secret(decode(file.data) or "")
