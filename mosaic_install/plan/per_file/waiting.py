"""The files that an earlier run left waiting. The upgrade's own table says if they still do."""

from mosaic_install.home.items import OpenItem, open_item
from mosaic_install.home.record import Entry
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.per_file.order import as_things_stand
from mosaic_install.plan.per_file.outcome import Keep, Wait, outcome_of
from mosaic_install.plan.per_file.route import recorded_route

_WHY_READY = "Nothing holds it up any more, and it has yet to get the release's changes."


def settled_by_hand(draft: Draft) -> dict[str, Entry]:
    """The new entries of the waiting files that the user has since updated or deleted."""
    return {
        path: entry.settled()
        for path, entry in draft.installed().files.items()
        if entry.waiting and not waiting_item(draft, path)
    }


def waiting_item(draft: Draft, path: str) -> OpenItem | None:
    """What still keeps a managed file from the installed release's text, if anything does."""
    route = as_things_stand(draft, recorded_route(draft, path))
    match outcome_of(draft, route):
        case Wait(kind, reason, can_move) if not (route.is_move and can_move):
            return open_item(draft, path, kind, reason, path)
        case Keep() if not route.is_move:
            return None
    return open_item(draft, path, "ready", _WHY_READY, path)
