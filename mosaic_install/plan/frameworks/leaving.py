"""The files of a framework that leaves the home. What nobody changed goes with it."""

from mosaic_install.home.edited import is_unedited
from mosaic_install.home.files import File, LocalText
from mosaic_install.home.record import Entry
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.merging.sharing import can_share, co_holders, is_shared
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.per_file.joining import withdraw
from mosaic_install.text.encoding import decode


def take_out_files(draft: Draft, keeps_whole: bool) -> None:
    """An edited file that merges by key loses just the framework's entries.

    Half of a service's config is of no use. So one that stands alone is spared if some of them
    would stay, and with `keeps_whole` in any case.
    """
    for name, entry in draft.installed().files.items():
        path = entry.lies_at or name
        live = draft.read(path)
        if not isinstance(live, File):
            continue
        is_edited = is_shared(draft, path, entry) or not is_unedited(entry, live.data)
        loses_entries = is_edited and can_share(entry.owner, draft.format_of(path))
        if loses_entries and _stands_alone(draft, path, entry):
            from mosaic_install.plan.merging.shared_file import SharedFile

            loses_entries = not keeps_whole and SharedFile(draft, path, entry).can_withdraw_all()
        if loses_entries and withdraw(draft, path, entry):
            continue
        if is_shared(draft, path, entry):
            reason = "It is not this framework's alone, so it stays."
        elif live.link:
            reason = "You made it a link, so it stays."
        elif is_edited:
            reason = "Your text is in it, so it stays."
        else:
            draft.remove(path)
            draft.report(FileReport(path, entry.owner, "remove", "As it was installed."))
            continue
        draft.report(FileReport(path, entry.owner, "keep", reason, yours=True))


def take_out_departed(draft: Draft) -> None:
    """Another clone has removed these frameworks, and the pull did not reach the ignored files."""
    departed, draft.departed = draft.departed, {}
    for name, install in departed.items():
        if name in draft.record.installs:  # this run adds it again
            continue
        with draft.focused(name):
            draft.install = install
            files = {p: entry for p, entry in install.files.items() if _is_left(draft, p, entry)}
            for path, entry in files.items():
                draft.note_ancestor(entry.lies_at or path, entry.base or entry.shipped)
            draft.install = install._replace(files=files)
            take_out_files(draft, keeps_whole=False)
            if files:
                draft.notes.append(f"Git has taken {name} away, so its ignored files follow.")
            draft.install = None
        draft.manifests.pop(name, None)


def _is_left(draft: Draft, path: str, entry: Entry) -> bool:
    """A filled-in file stays: its answers may be nowhere else, and a branch may bring it back."""
    is_anothers = co_holders(draft, entry.lies_at or path) and not is_shared(draft, path, entry)
    is_filled_in = isinstance(entry.shipped, LocalText)
    return entry.ignored and entry.base is not None and not (is_anothers or is_filled_in)


def _stands_alone(draft: Draft, path: str, entry: Entry) -> bool:
    """Whether a file is one framework's, and has no hook that would outlast its script."""
    from mosaic_install.merge.holdings import has_commands

    holders = [each for each in draft.home.record.installs.values() if path in each.files]
    if len(holders) > 1 or is_shared(draft, path, entry):
        return False
    return not has_commands(decode(entry.shipped.read()) or "", draft.format_of(path))
