"""`uninstall` and `remove`: taking out what mosaic put there and nobody changed."""

from mosaic_install.home.paths import CHECKLIST, is_own
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.frameworks.leaving import take_out_files
from mosaic_install.plan.frameworks.roster import settle_roster
from mosaic_install.plan.model import FileReport, Intent
from mosaic_install.sources.naming import named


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
    take_out_files(draft, keeps_whole)
    for layer in draft.manifest.layers:
        if draft.has(layer.stamp):
            draft.waive(layer.stamp)
            draft.remove(layer.stamp)
            if not is_own(layer.stamp):
                draft.report(FileReport(layer.stamp, "framework", "remove", "A layer's stamp."))
    if draft.manifest.legacy:
        draft.write_json(CHECKLIST, {})
    draft.install = None
