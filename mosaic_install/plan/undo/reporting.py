"""The end of a rollback: park what lost its place, and tell what became of each file."""

from collections.abc import Iterator

from mosaic_install.home.files import File
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.parking import keep_parked, name_in_review, park
from mosaic_install.plan.model import Action, FileReport, LayerReport
from mosaic_install.plan.undo.rewind import Rewind, owner
from mosaic_install.release.manifest import installed_manifest
from mosaic_install.text.encoding import decode


def park_and_report(rewind: Rewind) -> None:
    draft, remarks = rewind.draft, dict(rewind.remarks)
    # Only the folders that the runs made go: one that was there, empty, stays.
    folders = rewind.folders | dict.fromkeys(_made_through_links(rewind))
    draft.folders = {f: mode for f, mode in folders.items() if not (mode and draft.has(f))}
    keep_parked(draft, rewind.parked)
    _report_changes(rewind)
    now_at = draft.destinations()
    for path, data, reason, base, origin in sorted(rewind.to_park, key=lambda each: each.path):
        about = name_in_review(path)
        read_from = now_at.get(origin, origin) if origin else path
        place = park(draft, about, data, about, reason, base, read_from)
        remarks[path] = ("park", f"{reason} See {place}.")
    for path, (action, reason) in remarks.items():
        if not is_bookkeeping(path):
            draft.reports[path] = _report(rewind, path, action, reason)._replace(yours=True)
    draft.layers += _layers(draft)


def _made_through_links(rewind: Rewind) -> Iterator[str]:
    """A run knows the folders that it made by where they lie, and its files by their home paths."""
    draft = rewind.draft
    made = {folder for folder, mode in rewind.folders.items() if mode is None}
    for folder in draft.folders.keys() - rewind.folders.keys():
        place = draft.location(folder)
        if isinstance(place, str) and draft.real.path(place) in made:
            yield folder


def _report_changes(rewind: Rewind) -> None:
    left = set(rewind.draft.origins.values())
    for path, before, after in rewind.draft.changes():
        if is_bookkeeping(path) or (not after and path in left):
            continue
        action: Action
        if not after:
            action = "remove"
        elif path in rewind.draft.origins:
            action = "move"
        else:
            action = "update" if before else "add"
        reason = "Back as it was." if after else "It was not there before."
        rewind.draft.report(_report(rewind, path, action, reason))


def _report(rewind: Rewind, path: str, action: Action, reason: str) -> FileReport:
    origin, whose = rewind.draft.origins.get(path), owner(rewind.draft, path)
    if whose == "user":
        whose = owner(rewind.draft.home, origin or path)
    return FileReport(path, whose, action, reason, origin)


def _layers(draft: Draft) -> Iterator[LayerReport]:
    """The layers whose stamps go back, or away."""
    for manifest in draft.home.for_each(lambda: installed_manifest(draft.home)).values():
        for layer in manifest.layers:
            old, new = (_stamp(home, layer.stamp) for home in (draft.home, draft))
            if old != new:
                yield LayerReport(layer.name, old, new or "none")


def _stamp(home: Home, path: str) -> str | None:
    node = home.read(path)
    return (decode(node.data) or "").strip() if isinstance(node, File) else None
