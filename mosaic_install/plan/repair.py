"""`doctor`'s repairs: pending migrations, and framework files that are damaged or missing."""

from mosaic_install.home.view import Home
from mosaic_install.plan import upgrade
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.migration import layers
from mosaic_install.plan.model import Intent
from mosaic_install.plan.perform import follow_routes
from mosaic_install.plan.route import recorded_route
from mosaic_install.release.migrations import migrations
from mosaic_install.sources.news import has_news
from mosaic_install.sources.source import Source

_REPAIR = Intent("doctor", repairs=True)


def plan(home: Home, source: Source | None) -> Draft:
    """A newer release is brought in only when migrations wait for it: that is `upgrade`'s job."""
    if source and (
        home.install is None or not has_news(home, source.release) or _must_migrate(home, source)
    ):
        return upgrade.plan(home, source, upgrade.Request(_REPAIR))
    install, draft = home.installed(), Draft(home, _REPAIR)
    routes = [recorded_route(home, path) for path, entry in install.files.items() if entry.replaced]
    draft.install = follow_routes(draft, install, routes)
    return draft


def _must_migrate(home: Home, source: Source) -> bool:
    standing = upgrade.recorded(home)
    stamps = layers.read_stamps(home, source.release.manifest, standing)
    return bool(layers.pending(migrations(source.release), stamps, standing.version))
