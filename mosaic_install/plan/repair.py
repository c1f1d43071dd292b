"""`doctor`'s repairs: pending migrations, and framework files that are damaged or missing."""

from collections.abc import Mapping

from mosaic_install.home.checklist import in_conflict
from mosaic_install.home.paths import CHECKLIST
from mosaic_install.home.unknown import UNKNOWN_TEXT
from mosaic_install.home.view import Home
from mosaic_install.plan import upgrade
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.frameworks.roster import settle_roster
from mosaic_install.plan.migration import layers
from mosaic_install.plan.model import Intent
from mosaic_install.plan.per_file.perform import follow_routes
from mosaic_install.plan.per_file.route import recorded_route
from mosaic_install.release.migrations import migrations
from mosaic_install.sources.news import has_news
from mosaic_install.sources.source import Source

_REPAIR = Intent("doctor", "milestone", repairs=True)


def plan(home: Home, sources: Mapping[str, Source | None]) -> Draft:
    """`sources` has each framework's, where it can be read."""
    draft = Draft(home, _REPAIR)
    if rows := in_conflict(home):
        draft.remove(CHECKLIST)
        draft.write_json(CHECKLIST, {path: to for path, to in rows.items() if home.has(path)})
        draft.notes.append("The checklist was in conflict, and is made whole again.")
    for name, source in sources.items():
        with draft.focused(name):
            _repair(draft, source)
    return settle_roster(draft)


def _repair(draft: Draft, source: Source | None) -> None:
    """A newer release is brought in only when migrations wait for it: that is `upgrade`'s job."""
    home = draft.home
    if source and (
        home.install is None or _is_installed(home, source) or _must_migrate(home, source)
    ):
        upgrade.bring(draft, source, upgrade.Request(_REPAIR))
        return
    install = home.installed()
    routes = [recorded_route(home, path) for path, entry in install.files.items() if entry.replaced]
    draft.install = follow_routes(draft, install, routes)


def _is_installed(home: Home, source: Source) -> bool:
    """In a clone that lacks some shipped texts, fetching them is no repair."""
    texts = (entry.shipped for entry in home.installed().files.values())
    return UNKNOWN_TEXT not in texts and not has_news(home, source.release)


def _must_migrate(home: Home, source: Source) -> bool:
    standing = upgrade.recorded(home)
    stamps = layers.read_stamps(home, source.release.manifest, standing)
    return bool(layers.pending(migrations(source.release), stamps, standing.version))
