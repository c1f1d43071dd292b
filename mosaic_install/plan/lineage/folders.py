"""Folders that a release renames, as the renames of their files show."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from mosaic_install.plan.draft import Draft, parents
from mosaic_install.plan.per_file.route import Route
from mosaic_install.release.tree import is_cache
from mosaic_install.text.listing import a_few


def moved_folders(
    old: Iterable[str], new: Collection[str], renames: Mapping[str, str]
) -> dict[str, str]:
    """Each folder that is gone, with the one that at least half of its files went to."""
    staying = {folder for path in new for folder in parents(path)}
    sizes = Counter(folder for path in old for folder in parents(path))
    targets: dict[str, Counter[str]] = defaultdict(Counter)
    for origin, path in sorted(renames.items()):
        for folder in (each for each in parents(origin) if each not in staying):
            if path.endswith(inner := origin.removeprefix(folder)):
                targets[folder][path.removesuffix(inner)] += 1
    commonest = ((folder, *seen.most_common(1)[0]) for folder, seen in targets.items())
    return {folder: target for folder, target, count in commonest if 2 * count >= sizes[folder]}


def tell_of_stranded_files(draft: Draft, routes: Sequence[Route]) -> None:
    """The user's own files never move, though a moved file may point to them."""
    before, after = draft.home.install, draft.installed()
    if before and before.parts.into != after.parts.into:  # the user has moved them all
        return
    old = [route.origin for route in routes if route.old]
    renames = {route.origin: route.path for route in routes if route.is_move}
    moved = moved_folders(old, after.files, renames)
    outermost = (folder for folder in sorted(moved) if moved.keys().isdisjoint(parents(folder)))
    stranded = {
        path: moved[folder]
        for folder in outermost
        if not draft.same_place(folder, moved[folder])
        for path in draft.walk(folder)
        if not (path in draft.reports or path in renames or draft.record.entry(path))
        if not any(map(is_cache, (path, *(f"{each}/" for each in parents(path)))))
    }
    if stranded:
        targets = a_few([f"{folder}/" for folder in dict.fromkeys(stranded.values())])
        draft.notes.append(
            "Your own files stay where they are, in folders that the release has left: "
            f"{a_few(list(stranded))}. Move any that belong with its files, now in {targets}."
        )
