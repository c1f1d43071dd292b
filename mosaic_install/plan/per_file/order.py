"""The order in which routes are followed, since one file may stand in another's way."""

from collections.abc import Iterable, Iterator

from mosaic_install.home.files import Obstacle
from mosaic_install.home.record import REPLACED
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.per_file.facts import is_script, way_of
from mosaic_install.plan.per_file.route import Route


def in_safe_order(draft: Draft, routes: Iterable[Route]) -> Iterator[Route]:
    """Each route once the draft is ready for it. The caller follows one before taking the next."""
    pending = sorted(routes, key=_turn)
    occupied = {route.origin for route in pending if route.is_move}
    while pending:
        held = []
        for route in pending:
            current = as_things_stand(draft, route, occupied)
            if _is_held(draft, current, occupied):
                held.append(route)
                continue
            if route.is_move:
                occupied.discard(route.origin)
            yield current
        if len(held) < len(pending):
            pending = held
            continue
        # Nothing more can go ahead. A file that may not wait gives way, which may free others.
        giving_way = {route for route in held if route.is_move and not _may_wait(route)}
        if not giving_way:
            yield from (as_things_stand(draft, route) for route in held)
            return
        occupied -= {route.origin for route in giving_way}
        rerouted = (_without_moving(r) if r in giving_way else [r] for r in held)
        pending = sorted((route for each in rerouted for route in each), key=_turn)


def as_things_stand(draft: Draft, route: Route, occupied: set[str] | None = None) -> Route:
    """A move is no move if there is nothing to move, or if both names are one file."""
    if not route.is_move or route.path in (occupied or ()):
        return route
    entry = route.entry
    if draft.read(route.origin) is None:
        if draft.has(route.path) and not (entry.replaced or entry.waiting):
            # The user removed the old file, so what has its new name may be anything.
            entry = entry._replace(base=None)
    elif not draft.same_place(route.origin, route.path):
        return route
    return route._replace(origin=route.path, entry=entry._replace(lies_at=None))


def _turn(route: Route) -> tuple[bool, bool, bool]:
    """Files that leave make room. The user's own come next, since text may be lifted into them.

    A link comes after the file that it leads to.
    """
    return route.fate == "shipped", bool(route.leads_to), route.entry.owner != "user"


def _is_held(draft: Draft, route: Route, occupied: set[str]) -> bool:
    if route.fate != "shipped":
        return False
    live = draft.read(route.origin)
    if route.path in occupied or isinstance(live, Obstacle):
        return True
    if not route.is_move:
        return False
    entry = route.entry
    is_unknown_script = entry.replaced and not entry.base and is_script(entry, live)
    return is_unknown_script or way_of(draft, route) != "clear"


def _may_wait(route: Route) -> bool:
    """The framework's files must arrive, so they neither wait nor are kept waiting."""
    return not route.entry.replaced and route.origin_owner not in REPLACED


def _without_moving(route: Route) -> list[Route]:
    """The new path gets a fresh copy. The old file is superseded, or rescued by its usurper."""
    entry = route.entry
    fresh = entry.uninstalled()
    arrival = Route(route.path, route.path, fresh, None)
    return [route._replace(fate="superseded"), arrival] if entry.replaced else [arrival]
