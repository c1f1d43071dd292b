"""Open items, as callers see them."""

from collections.abc import Iterable

from mosaic_install.home import items
from mosaic_install.results.report import OpenItem


def public_items(found: Iterable[items.OpenItem]) -> tuple[OpenItem, ...]:
    return tuple(
        OpenItem(item.path, item.kind, item.reason, item.next, item.framework or None)
        for item in found
    )
