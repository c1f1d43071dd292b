"""`uninstall` and `remove`: taking out what mosaic put there and nobody changed."""

from mosaic_install.home.edited import is_unedited
from mosaic_install.home.files import File
from mosaic_install.home.paths import CHECKLIST, is_own
from mosaic_install.home.record import Entry
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.frameworks.roster import settle_roster
from mosaic_install.plan.merging.sharing import can_share, is_shared
from mosaic_install.plan.model import FileReport, Intent
from mosaic_install.plan.per_file.joining import withdraw
from mosaic_install.sources.naming import named
from mosaic_install.text.encoding import decode


def plan(home: Home) -> Draft:
    home.installed()
    return plan_all(home)


def plan_all(home: Home) -> Draft:
    """Take out whatever is installed, if anything is."""
    draft = Draft(home, Intent("uninstall", "milestone"))
    draft.for_each(lambda: _take_out(draft, keeps_whole=True))
    return settle_roster(draft)


def plan_removal(home: Home, name: str) -> Draft:
    draft = Draft(home, Intent("remove", "milestone"))
    with draft.focused(named(home, [name])[0]):
        _take_out(draft, keeps_whole=False)
    return settle_roster(draft)


def _take_out(draft: Draft, keeps_whole: bool) -> None:
    """An edited file that merges by key loses just the framework's entries.

    `keeps_whole` spares one that stands alone, since half of a service's config is of no use.
    """
    install = draft.installed()
    for name, entry in install.files.items():
        path = entry.lies_at or name
        live = draft.read(path)
        if not isinstance(live, File):
            continue
        is_edited = is_shared(draft, path, entry) or not is_unedited(entry, live.data)
        loses_entries = is_edited and can_share(entry.owner, draft.format_of(path))
        if loses_entries and not (keeps_whole and _stands_alone(draft, path, entry)):
            if withdraw(draft, path, entry):
                continue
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
    for layer in draft.manifest.layers:
        if draft.has(layer.stamp):
            draft.waive(layer.stamp)
            draft.remove(layer.stamp)
            if not is_own(layer.stamp):
                draft.report(FileReport(layer.stamp, "framework", "remove", "A layer's stamp."))
    if draft.manifest.legacy:
        draft.write_json(CHECKLIST, {})
    draft.install = None


def _stands_alone(draft: Draft, path: str, entry: Entry) -> bool:
    """Whether a file is one framework's, and has no hook that would outlast its script."""
    from mosaic_install.merge.holdings import has_commands

    holders = [each for each in draft.home.record.installs.values() if path in each.files]
    if len(holders) > 1 or is_shared(draft, path, entry):
        return False
    return not has_commands(decode(entry.shipped.read()) or "", draft.format_of(path))
