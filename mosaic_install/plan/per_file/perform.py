"""Carrying out each file's outcome on the draft, and entering it in the record."""

from collections.abc import Iterable

from mosaic_install.home.edited import classify
from mosaic_install.home.files import Blob, File
from mosaic_install.home.record import Entry, Install
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.earlier import Earlier
from mosaic_install.plan.merging.merges import note_key_steps
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.per_file.access import as_declared, declared
from mosaic_install.plan.per_file.facts import no_earlier_releases
from mosaic_install.plan.per_file.joining import withdraw
from mosaic_install.plan.per_file.order import in_safe_order
from mosaic_install.plan.per_file.outcome import (
    Abandon,
    Keep,
    Remove,
    Rescue,
    Row,
    Wait,
    Withdraw,
    Write,
    outcome_of,
    restyled,
)
from mosaic_install.plan.per_file.route import Route
from mosaic_install.system.modes import HAS_MODES

_OTHERS = 0o077


def follow_routes(
    draft: Draft, install: Install, routes: Iterable[Route], earlier: Earlier = no_earlier_releases
) -> Install:
    """Take each file along its route. Returns `install` with what became of them."""
    files, leftovers, retired = dict(install.files), dict(install.leftovers), dict(install.retired)
    successors = {}
    for route in in_safe_order(draft, routes):
        if route.fate == "superseded":
            successors[route.origin] = route.path
        if route.entry.base:
            draft.note_ancestor(route.origin, route.entry.base)
        match outcome := outcome_of(draft, route, earlier):
            case Wait():
                files[route.path] = _wait(draft, route, outcome)
            case Rescue() if route.fate == "superseded":
                _rescue_and_remove(draft, route, outcome.live, earlier)
            case Keep() | Write() | Rescue():
                files[route.path] = _arrive(draft, route, outcome, earlier)
            case Remove():
                if outcome.was_outdated:
                    draft.waive(route.origin)
                draft.remove(route.origin)
                _report(draft, route, outcome.row)
            case Withdraw():
                withdraw(draft, route.origin, route.entry)
            case Abandon():
                if outcome.item == "leftover":
                    leftovers[route.origin] = route.path
                elif outcome.item == "retired" and not route.origin_owner:
                    retired[route.origin] = _as_retired(route.entry)
                if not _was_retired(draft, route):
                    _report(draft, route, outcome.row)
    if moves := successors | draft.destinations():
        from mosaic_install.plan.keeping.parking import follow_moves_with_parked

        follow_moves_with_parked(draft, moves)
    return install._replace(files=files, leftovers=leftovers, retired=retired)


def _wait(draft: Draft, route: Route, wait: Wait) -> Entry:
    entry, place = route.entry, route.path if wait.can_move else route.origin
    if place != route.origin:
        _move(draft, route)
    _report(draft, route, Row("conflict", wait.reason, yours=True))
    if entry.base:  # its text waits, but its mode need not
        _follow_mode(draft, route, place)
    return entry._replace(
        waiting=True,
        guessed=entry.guessed or wait.kind == "unknown-base",
        lies_at=place if place != route.path else None,
    )


def _move(draft: Draft, route: Route) -> None:
    from mosaic_install.plan.keeping.farm import follow_move
    from mosaic_install.plan.keeping.privacy import confine, link_to_take_over, tell_if_left_behind

    if not route.takes_link and isinstance(file := draft.read(route.origin), File):
        draft.put(route.origin, file._replace(link=None))
    follow_move(draft, route.origin, route.path)
    is_edited = classify(route.entry, draft.read(route.origin), draft.digest) == "edited"
    if is_edited and not route.entry.replaced:  # or the edits are lifted or parked
        tell_if_left_behind(draft, route.origin, route.path)
    link = link_to_take_over(draft, route.origin, route.path)
    draft.move(route.origin, route.path)
    if link and isinstance(file := draft.read(route.path), File) and not file.link:
        draft.put(route.path, file._replace(link=link))
    confine(draft, route.origin, route.path, moved=True)


def _arrive(draft: Draft, route: Route, outcome: Keep | Write | Rescue, earlier: Earlier) -> Entry:
    entry, was_there = route.entry, draft.has(route.origin)
    if route.is_move:
        _move(draft, route)
    if isinstance(outcome, Rescue):
        outcome = _rescue(draft, route, outcome.live, earlier)
    if isinstance(outcome, Write):
        if outcome.was_outdated:
            draft.waive(route.origin)
        if was_there:
            draft.write(route.path, outcome.data)
            note_key_steps(draft, route.path, outcome.rekeying)
        else:
            put_shipped(draft, route.path, outcome.data, entry)
    _report(draft, route, outcome.row or _sections_moved(draft, route))
    _follow_mode(draft, route, route.path)
    if was_there and entry.owner == "user" and entry.base:  # it is rendered once
        return entry.settled()._replace(base=entry.base)
    return entry.settled()


def _sections_moved(draft: Draft, route: Route) -> Row | None:
    """For a file that a migration has changed, and to which the release brings nothing more."""
    targets = draft.section_targets.get(route.origin)
    if not targets or route.entry.owner == "user":
        return None
    return Row("update", f"A part of it moves to {' and '.join(sorted(targets))}.")


def _rescue(draft: Draft, route: Route, live: File, earlier: Earlier) -> Write:
    row = _lift_or_park(draft, route, live, earlier)
    data = route.entry.shipped.read()
    if row.action != "park":
        data = restyled(data, live.data)
    if row.action == "update" and route.is_move:
        row = row._replace(action="move")
    return Write(data, row)


def _rescue_and_remove(draft: Draft, route: Route, live: File, earlier: Earlier) -> None:
    row = _lift_or_park(draft, route, live, earlier)
    draft.note_ancestor(route.origin, route.entry.shipped)  # what its successor says is not lost
    draft.remove(route.origin)
    if row.action == "update":
        row = row._replace(action="remove")
    _report(draft, route, row._replace(reason=f"{route.path} replaces it. {row.reason}"))


def _lift_or_park(draft: Draft, route: Route, live: File, earlier: Earlier) -> Row:
    from mosaic_install.plan.lifting.rescue import rescue  # most runs lift nothing

    rescued = rescue(draft, route.path, route.origin, live, route.entry, earlier)
    if rescued.repealed:
        draft.note_ancestor(route.origin, Blob.of(rescued.repealed.encode()))
    return Row(rescued.action, rescued.reason, yours=True, gist=rescued.gist)


def _as_retired(entry: Entry) -> Entry:
    """All that it takes to tell the user's edits later."""
    assert entry.base
    return Entry(entry.owner, entry.base, entry.base, entry.executable)


def _was_retired(draft: Draft, route: Route) -> bool:
    return bool(draft.home.install and route.origin in draft.home.install.retired)


def _report(draft: Draft, route: Route, row: Row | None) -> None:
    if row:
        path = route.path if route.fate == "shipped" else route.origin
        origin = route.origin if route.is_move else None
        draft.report(
            FileReport(
                path, route.entry.owner, row.action, row.reason, origin, row.yours, gist=row.gist
            )
        )


def _follow_mode(draft: Draft, route: Route, place: str) -> None:
    """The user's mode stays, unless the release changes it or the file has to run."""
    entry, old, file = route.entry, route.old, draft.read(place)
    if not (HAS_MODES and isinstance(file, File)):
        return
    closes = entry.closed and not (old and old.closed) and file.mode & _OTHERS
    runs_as_shipped = bool(file.mode & 0o100) == entry.executable
    if runs_as_shipped and not closes:
        return
    if declared(draft.manifest, route.path, entry).mode:
        return  # `follow_access` sees to it
    if closes:
        file = file._replace(mode=file.mode & ~_OTHERS)
        draft.put(place, file)
        _report(draft, route, Row("update", "Only you can read it now."))
    if runs_as_shipped:
        return
    is_changed = old is not None and old.executable != entry.executable
    # A file that has waited may have missed the release that made it executable.
    must_run = entry.executable and (entry.replaced or entry.waiting)
    if is_changed or must_run:
        draft.put(place, file._replace(mode=_with_execute(file.mode, entry.executable)))
        reason = "It is executable now." if entry.executable else "It is not executable now."
        _report(draft, route, Row("update", reason))


def put_shipped(draft: Draft, path: str, data: bytes, entry: Entry | None) -> None:
    """Put shipped text at a path. A file that is or was there lends it its mode and link."""
    executable = entry.executable if entry else data.startswith(b"#!")
    there = draft.read(path) or draft.home.read(path)
    if isinstance(there, File):
        is_another_file = not draft.has(path)  # whose right to run was its own
        follows_release = executable or is_another_file
        mode = _with_execute(there.mode, executable) if follows_release else there.mode
        draft.put(path, File(data, mode, there.link, there.ids))
    else:
        barred = _OTHERS if entry and entry.closed else 0
        file = File(data, draft.new_mode(executable) & ~barred)
        draft.put(path, as_declared(draft, path, file, entry) if entry else file)


def _with_execute(mode: int, executable: bool) -> int:
    if not executable:
        return mode & ~0o111
    others_who_read = mode & 0o044
    return mode | 0o100 | others_who_read >> 2
