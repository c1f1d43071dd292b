"""An overrides file follows its source, or the user's rules would stop being delivered."""

from collections.abc import Mapping, Sequence

from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.per_file.route import Route
from mosaic_install.release.release import Shipped
from mosaic_install.text.encoding import readable


def follow_overrides(draft: Draft, routes: Sequence[Route], shipped: Mapping[str, Shipped]) -> None:
    """Move each overrides file that the release names differently, and name those it drops."""
    changed = {
        route.old.overrides: route
        for route in routes
        if route.old and route.old.overrides and route.old.overrides != _next_overrides(route)
    }
    if not changed:
        return
    in_use = {file.overrides(path) for path, file in shipped.items()}
    moving = {route.origin for route in routes if route.is_move}  # seeded by a release, and renamed
    for old, route in changed.items():
        if old in in_use or old in moving or not draft.has(old):
            continue
        new = _next_overrides(route)
        if new and old not in shipped and _move(draft, old, new, route.path):
            continue
        doctor = draft.command("doctor")
        advice = f"Move it to {new}." if new else f"`{doctor}` says if no agent reads it."
        about = route.path if route.fate == "shipped" else route.origin
        reason = f"Your text for {about} is in it, and no longer goes with that file. {advice}"
        draft.report(FileReport(old, "user", "keep", reason, yours=True))


def _next_overrides(route: Route) -> str | None:
    return route.entry.overrides if route.fate == "shipped" else None


def _move(draft: Draft, old: str, new: str, about: str) -> bool:
    """Returns whether it could."""
    from mosaic_install.plan.keeping.farm import follow_move
    from mosaic_install.plan.keeping.privacy import confine, why_apart, why_exposed
    from mosaic_install.plan.lifting.overrides import append, unusable

    reason = f"Your rules for {about} are read from here now."
    if draft.read(new) is None:
        if why_exposed(draft, old, new):
            return False
        follow_move(draft, old, new)
        draft.move(old, new)
        confine(draft, old, new, moved=True)
        draft.report(FileReport(new, "user", "move", reason, old, yours=True))
        return True
    if unusable(draft, old) or unusable(draft, new) or draft.same_place(old, new):
        return False
    if why_apart(draft, old, new):
        return False
    append(draft, new, "", readable(draft.data(old) or b"", old).rstrip("\n"), reason)
    confine(draft, old, new)
    draft.remove(old)
    draft.report(FileReport(old, "user", "remove", f"Its text is in {new} now.", yours=True))
    return True
