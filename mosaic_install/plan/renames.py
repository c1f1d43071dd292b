"""Following the renames that no migration states."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from mosaic_install.home.files import Blob, File
from mosaic_install.home.view import Home
from mosaic_install.plan.decide import matches
from mosaic_install.plan.pairing import Texts, find_renames, unique
from mosaic_install.plan.standing import Standing
from mosaic_install.release.release import Release, Shipped


def follow_renames(
    home: Home,
    standing: Standing,
    shipped: Mapping[str, Shipped],
    past: Callable[[], Sequence[Release]],
) -> None:
    """Point the files of `standing` that the release drops at their new paths."""
    dropped = standing.files.keys() - shipped.keys() - standing.superseded.keys()
    vacant = shipped.keys() - standing.files.keys()
    if not dropped or not vacant:
        return
    # A file like none that was shipped may be anyone's, so a mere likeness never moves it.
    old = {
        path: entry.shipped
        for path, entry in standing.files.items()
        if path in shipped or (path in dropped and (entry.base or entry.waiting != "unknown-base"))
    }
    new = texts_of(shipped)
    renames = find_renames(old, {p: text for p, text in new.items() if p in vacant or p in old})
    unpaired = (dropped & old.keys()) - renames.keys()
    if touched := {path for path in unpaired if _is_touched(home, standing, path)}:
        releases = [texts_of(release.files) for release in past()]
        renames |= _trace(touched, [*releases, new], vacant - set(renames.values()))
    for origin, path in sorted(renames.items()):
        standing.rename(origin, path)


def changed_overrides(standing: Standing, shipped: Mapping[str, Shipped]) -> dict[str, str]:
    """The overrides files that the release no longer gives to their file, each with that file."""
    return {
        entry.overrides: path
        for path, entry in standing.files.items()
        if entry.overrides
        and (path not in shipped or shipped[path].overrides(path) != entry.overrides)
    }


def texts_of(files: Mapping[str, Shipped]) -> dict[str, Blob]:
    return {path: file.blob for path, file in files.items()}


def _is_touched(home: Home, standing: Standing, path: str) -> bool:
    entry = standing.files[path]
    live = home.read(entry.at or path)
    return not (isinstance(live, File) and entry.base and matches(entry.base, live.data))


def _trace(paths: set[str], releases: Sequence[Texts], vacant: set[str]) -> dict[str, str]:
    """Follow files release by release, since many small changes can leave no likeness."""
    last_seen = {path: n for n, texts in enumerate(releases) for path in paths & texts.keys()}
    now: dict[str, str] = {}
    for n, (before, after) in enumerate(pairwise(releases)):
        now |= {path: path for path, last in last_seen.items() if last == n}
        if leaving := set(now.values()) - after.keys() - vacant:
            step = find_renames(before, after)
            now = {
                origin: step[path] if path in leaving else path
                for origin, path in now.items()
                if path in step or path not in leaving
            }
    return {origin: path for path, origin in unique(now).items() if path in vacant}
