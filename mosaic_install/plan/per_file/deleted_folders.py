"""A folder that the user deleted stays deleted, with the files that later releases add to it."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence

from mosaic_install.home.paths import is_state
from mosaic_install.plan.draft import Draft, parents
from mosaic_install.plan.per_file.route import Route
from mosaic_install.plan.standing import Standing
from mosaic_install.text.listing import a_few


def spare_deleted_folders(draft: Draft, standing: Standing, routes: Iterable[Route]) -> list[Route]:
    """A new file in such a folder is entered as one that was installed and then deleted."""
    routes = list(routes)
    if not standing.files:
        return routes
    new = [route.path for route in routes if route.old is None and not route.entry.replaced]
    deleted = _deleted(draft, standing, {folder for path in new for folder in parents(path)})
    spared = {path for path in new if not deleted.isdisjoint(parents(path))}
    moved = {
        folder: posixpath.dirname(entry.lies_at)
        for path, entry in (standing.files.items() if deleted else ())
        if entry.lies_at and (folder := posixpath.dirname(path)) != posixpath.dirname(entry.lies_at)
    }
    if outermost := [folder for folder in sorted(deleted) if deleted.isdisjoint(parents(folder))]:
        draft.notes.append(_left_out(draft, outermost, moved))
    return [
        route._replace(entry=route.entry.settled())
        if route.old is None and route.path in spared
        else route
        for route in routes
    ]


def _left_out(draft: Draft, folders: Sequence[str], moved: Mapping[str, str]) -> str:
    names = [f"{moved[each]}/ (now {each}/)" if each in moved else f"{each}/" for each in folders]
    whose, which = ("their", "the first") if folders[1:] else ("its", "it")
    return (
        f"You deleted {a_few(names)}, so {whose} new files are left out too. "
        f"`{draft.command_on('restore', folders[0])}` brings {which} back."
    )


def keep_folders_in_use(draft: Draft) -> None:
    """An emptied folder stays while files are shipped to it, or it would look deleted.

    With a state folder it stays in any case, since its package may own it and a service include it.
    """
    if emptied := {folder for folder, mode in draft.folders.items() if mode is None}:
        installs = draft.record.installs.values()
        used = {path.rpartition("/")[0] for install in installs for path in install.files}
        if installs and draft.site.state:
            used.update(folder for folder in emptied if _can_stay(draft, folder))
        for folder in emptied & used.union(*map(parents, used)):
            del draft.folders[folder]


def _can_stay(draft: Draft, folder: str) -> bool:
    gives_way_to_file = any(map(draft.has, (folder, *parents(folder))))
    return not (gives_way_to_file or is_state(folder))


def _deleted(draft: Draft, standing: Standing, folders: set[str]) -> set[str]:
    """Those of these folders that once had installed files, and that nothing will bring back."""
    home = draft.home
    absent = {folder for folder in folders if not home.is_folder(folder) and not home.read(folder)}
    had_files: set[str] = set()
    in_use: set[str] = set()
    prefixes = tuple(f"{folder}/" for folder in absent)
    for path, entry in standing.files.items():
        if not path.startswith(prefixes):
            continue
        place = entry.lies_at or path  # the release may be renaming the folder
        is_gone = not home.is_folder(posixpath.dirname(place))
        if entry.replaced or not is_gone:
            in_use.update(parents(path))
        elif entry.base and entry.owner != "user":
            had_files.update(parents(path))
    return (absent & had_files) - in_use
