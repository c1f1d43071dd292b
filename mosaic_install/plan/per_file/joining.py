"""A framework's way into a file that others have entries in, and out of it again."""

from collections.abc import Iterable, Iterator

from mosaic_install.errors import MosaicError
from mosaic_install.home.record import Entry
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.merging.sharing import co_holders, is_shared
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.per_file.route import Route


def with_shared_files(draft: Draft, routes: Iterable[Route]) -> Iterator[Route]:
    """The routes, with each entry knowing which of its keys the user had first."""
    for route in routes:
        for each in _without_moving(draft, route):
            if each.fate == "shipped" and is_shared(draft, each.path, each.entry):
                each = _with_users_own(draft, each)
            yield each


def withdraw(draft: Draft, path: str, entry: Entry) -> bool:
    """Take the entries of the framework in focus out of a file. Returns whether it changed."""
    from mosaic_install.plan.merging.shared_file import SharedFile

    if not draft.has(path):
        return False
    file = SharedFile(draft, path, entry)
    if file.is_broken and is_shared(draft, path, entry):
        raise MosaicError(
            "conflict",
            f"{draft.root}/{path} does not parse, so the entries of "
            f"{draft.focus or 'the framework'} cannot be taken out. Mend it, then run this again.",
        )
    rest = file.withdrawn()
    if rest == file.live:
        return False
    if rest is None:
        draft.remove(path)
        draft.report(FileReport(path, entry.owner, "remove", "Nothing else was in it."))
    else:
        draft.write(path, rest)
        reason = f"The entries of {draft.focus or 'the framework'} are taken out. The rest stays."
        draft.report(FileReport(path, entry.owner, "merge", reason, yours=True))
    return True


def _without_moving(draft: Draft, route: Route) -> list[Route]:
    """A shared file stays where it is. A framework that renames it takes only its own entries."""
    old, entry = route.old, route.entry
    if old is None or route.origin == route.path:
        return [route]
    if not (
        old.joined or old.yours or co_holders(draft, route.origin) or co_holders(draft, route.path)
    ):
        return [route]
    old = old._replace(lies_at=None)
    leaving = Route(route.origin, route.origin, old, old, "dropped")
    fresh = entry.uninstalled()
    return [leaving, Route(route.path, route.path, fresh, None)] if route.is_move else [leaving]


def _with_users_own(draft: Draft, route: Route) -> Route:
    from mosaic_install.plan.merging.shared_file import SharedFile

    if not draft.has(route.path):
        return route
    return route._replace(entry=SharedFile(draft, route.path, route.entry).with_users_own())
