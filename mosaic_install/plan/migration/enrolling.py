"""Putting what a legacy migration cannot decide on one checklist."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from mosaic_install.home.paths import CHECKLIST
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.migration.mentions import moved_folders
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.per_file.route import Route
from mosaic_install.text.encoding import decode, foreign_line
from mosaic_install.text.formats import is_prose

STRANDED = "Yours, or an unknown release's. In force until you review it."
LEFTOVER = "Left over from the old layout, until you review it."


def enrol(draft: Draft, routes: Sequence[Route]) -> set[str]:
    """Returns the listed files that stay where they are."""
    _enrol_parked(draft, routes)
    install = draft.installed()
    waiting = (entry.lies_at for entry in install.files.values())
    spoken_for = {*install.files, *install.retired, *install.leftovers, *waiting}
    found = {**dict.fromkeys(_leftovers(draft)), **dict(_stranded(draft))}
    files = {p: place for p, place in found.items() if p not in spoken_for and draft.has(p)}
    for path, place in files.items():
        draft.reports.pop(path, None)  # it is not yet known to be the user's own
        draft.report(FileReport(path, "user", "keep", STRANDED if place else LEFTOVER, yours=True))
    draft.write_json(CHECKLIST, files)
    return set(files)


def _enrol_parked(draft: Draft, routes: Sequence[Route]) -> None:
    """A parked file is listed if its rules can be lifted, or it can go back to a path of its own.

    Any other is a choice between two texts, and stays an item by itself.
    """
    unexplained = {route.path: route for route in routes if route.origin in draft.unexplained}
    for path, note in list(draft.parked_notes().items()):
        if route := unexplained.get(note.about):
            text = decode(draft.data(path) or b"")
            is_readable = text is not None and not foreign_line(text) and is_prose(note.about)
            can_be_listed = is_readable if route.entry.overrides else not draft.has(route.origin)
            if can_be_listed:
                draft.parked_notes()[path] = note._replace(legacy_path=route.origin)


def _stranded(draft: Draft) -> Iterator[tuple[str, str]]:
    """Text that is left in a moved folder, each file with its place among the user's own."""
    for old, new, own_folder in moved_folders(draft):
        for path in filter(is_prose, draft.walk(old.removesuffix("/"))):
            name = path.removeprefix(old)
            if not draft.same_place(path, new + name):
                yield path, own_folder + name


def _leftovers(draft: Draft) -> Iterator[str]:
    """A pattern is a folder, or a file whose name may have wildcards."""
    legacy = draft.manifest.legacy
    assert legacy
    for pattern in filter(None, (legacy.defaults, *legacy.leftovers)):
        folder, slash, wanted = pattern.rpartition("/")
        if wanted:
            names = (name for name in draft.names(folder) if fnmatchcase(name, wanted))
            yield from (folder + slash + name for name in names)
        else:
            yield from draft.walk(folder)
