"""Emptying the old paths: files that the release drops are retired, and renamed ones move."""

import unicodedata
from collections.abc import Mapping, Sequence

from mosaic_install.home.files import Blob, File, Obstacle
from mosaic_install.home.record import REPLACED, Entry
from mosaic_install.plan.decide import decide, is_unedited
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.rescue import Earlier, is_stale, rescue
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.privacy import confine
from mosaic_install.plan.settle import is_unknown_script, next_entry
from mosaic_install.plan.standing import Standing
from mosaic_install.release.release import Shipped


def relocate(
    draft: Draft, standing: Standing, shipped: Mapping[str, Shipped], earlier: Earlier
) -> dict[str, Entry]:
    """Retire and move the files of `standing`. Returns those that must wait where they are."""
    _clear_dropped(draft, standing, shipped, earlier)
    files = standing.files
    stuck = _move_all(draft, files, {p: e.at for p, e in files.items() if e.at}, shipped)
    for path in list(stuck):
        entry = next_entry(path, files[path], shipped[path])
        if entry.replaced:  # a framework file never waits, and its going may clear another's way
            del files[path]
            _supersede(draft, standing, stuck.pop(path), path, entry, earlier)
    waiting = {}
    for path, origin in _move_all(draft, files, stuck, shipped).items():
        entry = next_entry(path, files.pop(path), shipped[path])
        if origin in shipped and shipped[origin].rule.owner in REPLACED:
            continue  # it cannot wait there, so it is rescued like any file in a framework's way
        blocked = any(isinstance(draft.read(place), Obstacle) for place in (origin, path))
        waiting[path] = entry.wait("blocked" if blocked else "taken")
        reason = "It cannot move to its new path yet, so it stays as it is."
        draft.report(FileReport(path, entry.owner, "conflict", reason, origin, yours=True))
    return waiting


def _clear_dropped(
    draft: Draft, standing: Standing, shipped: Mapping[str, Shipped], earlier: Earlier
) -> None:
    """Each file that the release no longer ships gives way to its successor, or is retired."""
    files = standing.files
    dropped = sorted(files.keys() - shipped.keys())
    twins = _shipped_twins(draft, [files[path].at or path for path in dropped], shipped)
    for path in dropped:
        entry = files.pop(path)
        origin, successor = entry.at or path, standing.superseded.get(path, "")
        if origin in twins:
            continue
        heir = next_entry(successor, entry, shipped[successor]) if successor in shipped else None
        if heir and heir.replaced:
            _supersede(draft, standing, origin, successor, heir, earlier)
        else:
            _retire(draft, origin, entry)


def _move_all(
    draft: Draft, files: dict[str, Entry], movers: dict[str, str], shipped: Mapping[str, Shipped]
) -> dict[str, str]:
    """Move in rounds, since one move may clear the way for another. Returns the stuck origins."""
    while moved := [p for p, origin in movers.items() if _move(draft, files, p, origin, shipped)]:
        for path in moved:
            del movers[path]
    return movers


def _move(
    draft: Draft, files: dict[str, Entry], path: str, origin: str, shipped: Mapping[str, Shipped]
) -> bool:
    """Move a file if its way is clear."""
    entry = next_entry(path, files[path], shipped[path])
    live, there = draft.read(origin), draft.read(path)
    if live is None and isinstance(there, File) and origin != path and not entry.waiting:
        # The user removed the old file, so what has its new name may be anything.
        files[path] = files[path]._replace(at=None, base=entry.base if entry.replaced else None)
        return True
    if live is None or draft.same_place(origin, path):
        files[path] = files[path]._replace(at=None)
        return True
    if isinstance(live, Obstacle) or (entry.replaced and is_unknown_script(entry, live)):
        return False
    if there is not None and not draft.blocks_itself(origin, path):
        return False
    draft.move(origin, path, keep_link=origin not in shipped)
    confine(draft, origin, path, moved=True)
    return True


def _retire(draft: Draft, path: str, entry: Entry) -> None:
    live = draft.read(path)
    if not isinstance(live, File):
        return
    match decide(entry.owner, entry.base, Blob.of(live.data), None):
        case "remove":
            draft.remove(path)
            draft.report(FileReport(path, entry.owner, "remove", "No longer shipped."))
        case "keep":
            reason = (
                "No longer shipped. This is not the text that was shipped, so it stays as your own."
            )
            draft.report(FileReport(path, entry.owner, "keep", reason, yours=True))


def _supersede(
    draft: Draft, standing: Standing, origin: str, path: str, entry: Entry, earlier: Earlier
) -> None:
    """Clear away an old framework file that cannot simply become the one at `path`."""
    live = draft.read(origin)
    if live is None:
        return
    if isinstance(live, File):
        if is_unedited(entry, live.data) or is_stale(live.data, entry, earlier(origin)):
            draft.remove(origin)
            draft.report(FileReport(origin, entry.owner, "remove", f"{path} replaces it."))
            return
        if not is_unknown_script(entry, live):
            action, reason, _ = rescue(draft, path, origin, live, entry, earlier)
            draft.remove(origin)
            action = "remove" if action == "update" else action
            draft.report(
                FileReport(origin, entry.owner, action, f"{path} replaces it. {reason}", yours=True)
            )
            return
    standing.leftovers[origin] = path
    cause = live if isinstance(live, Obstacle) else "This script is like none that was shipped"
    draft.report(FileReport(origin, entry.owner, "keep", f"{cause}, so it stays.", yours=True))


def _shipped_twins(draft: Draft, paths: Sequence[str], shipped: Mapping[str, Shipped]) -> set[str]:
    """The paths that are a shipped file by another name: through a link, or a folded spelling."""
    names = {_folded(path.rpartition("/")[2]) for path in paths}
    namesakes = (path for path in shipped if _folded(path.rpartition("/")[2]) in names)
    places = {_folded(draft.location(path)): path for path in namesakes} if names else {}
    pairs = ((path, places.get(_folded(draft.location(path)), path)) for path in paths)
    return {path for path, twin in pairs if twin != path and draft.same_place(path, twin)}


def _folded(location: str | Obstacle) -> str:
    return unicodedata.normalize("NFC", str(location)).casefold()
