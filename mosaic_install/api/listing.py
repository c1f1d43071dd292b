"""`list`."""

from collections import Counter

from mosaic_install.api.context import Context
from mosaic_install.checks.status import standing_of
from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.opening.reading import reading
from mosaic_install.plan.items import open_items
from mosaic_install.results.listing import Framework, FrameworkList
from mosaic_install.sources.gathering import open_all
from mosaic_install.sources.naming import location_of, shown_name
from mosaic_install.sources.origin import Fetching
from mosaic_install.sources.source import Source


def list_frameworks(context: Context, outdated: bool) -> FrameworkList:
    fetching = Fetching(context.interactive, context.progress)

    def look(home: Home) -> FrameworkList:
        if not home.record.installs:
            return FrameworkList((), home.how_to_start())
        opened = open_all(home, list(home.record.installs), fetching) if outdated else {}
        items = Counter(item.framework for item in open_items(home))
        rows = home.for_each(lambda: _row(home, opened.get(home.focus), items[home.focus]))
        return FrameworkList(tuple(rows.values()))

    return reading(context.site, look)


def _row(home: Home, source: Source | MosaicError | None, items: int) -> Framework:
    status = standing_of(home, source if isinstance(source, Source) else None, [])
    return Framework(
        name=shown_name(home),
        version=status.version,
        available=status.available,
        source=location_of(home),
        edited=len(status.edited),
        open=items,
        behind=bool(status.behind),
        error=str(source) if isinstance(source, MosaicError) else None,
        held_back=status.held_back,
    )
