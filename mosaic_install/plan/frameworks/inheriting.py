"""A file that one framework gives up and another ships: the user's edits go on being merged."""

from collections.abc import Iterable, Iterator

from mosaic_install.home.record import Entry
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.merging.sharing import can_share, co_holders
from mosaic_install.plan.per_file.route import Route


def with_inherited_bases(draft: Draft, routes: Iterable[Route]) -> Iterator[Route]:
    """The routes, with each new file descending from the other framework's text in its place."""
    others = [each for name, each in draft.home.record.installs.items() if name != draft.focus]
    for route in routes:
        path = route.path
        entries = (each.files.get(path) or each.retired.get(path) for each in others)
        former = None if route.old else next(filter(None, entries), None)
        if former and _is_same_file(draft, route, former):
            draft.reports.pop(path, None)  # which says that it stays behind
            route = route._replace(entry=route.entry._replace(base=former.base))
        yield route


def _is_same_file(draft: Draft, route: Route, former: Entry) -> bool:
    from mosaic_install.plan.lineage.pairing import is_rewritten

    path = route.path
    if not former.base or former.guessed or former.lies_at or former.has_local_text:
        return False
    if co_holders(draft, path) or can_share(route.entry.owner, draft.format_of(path)):
        return False  # it has entries of its own, among the rest
    is_untouched = draft.has(path) and draft.read(path) == draft.home.read(path)
    return is_untouched and not is_rewritten(former.base, route.entry.shipped)
