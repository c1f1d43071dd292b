"""The parts of a release that the user chose, where they chose to have them."""

import posixpath
from collections.abc import Callable, Collection, Iterable

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_inside
from mosaic_install.home.record import Parts, is_organisation
from mosaic_install.release.furniture import is_furniture
from mosaic_install.release.manifest import is_reserved
from mosaic_install.release.release import Release

EVERYTHING = "."


def chosen(
    parts: Parts, release: Release, only: Iterable[str], skip: Iterable[str], into: str | None
) -> Parts:
    """What the user now asks for, added to what they asked before."""
    if into is not None:
        parts = _moved(parts, release, _plain(into))
    places = places_of(release.files)
    taken, left = (
        {_known(p, places, parts.into, release) for p in typed} for typed in (only, skip)
    )
    if EVERYTHING in left:
        raise MosaicError("usage", "--skip . would leave nothing to install. Name a part.")
    if both := sorted(taken & left):
        raise MosaicError("usage", f"{both[0]} is given to both --only and --skip. Choose one.")
    if is_organisation(release.manifest.data) and (left or taken - {EVERYTHING}):
        raise MosaicError(
            "usage",
            f"{release.tree.name} is an organisation's layer, which is taken whole. "
            "Leave --only and --skip out.",
        )
    if EVERYTHING in taken:
        return parts._replace(only=(), skip=tuple(sorted(left)))
    still_left = {path for path in parts.skip if taken.isdisjoint(_places(path))}
    if taken and not parts.only and not any(map(_wants(parts), taken)):
        taken.add(EVERYTHING)  # asking for what was left out does not narrow the source down to it
    return parts._replace(
        only=tuple(sorted({*parts.only, *taken})), skip=tuple(sorted(still_left | left))
    )


def placed(release: Release, parts: Parts) -> Release:
    """A release as its author made it, under the chosen folder."""
    manifest = release.manifest.under(parts.into).with_stamps(parts.stamps)
    rules = dict(zip(release.manifest.rules, manifest.rules, strict=True))
    files = {parts.into + p: f._replace(rule=rules[f.rule]) for p, f in release.files.items()}
    return release._replace(manifest=manifest, files=files)


def narrowed(release: Release, parts: Parts) -> Release:
    """A placed release with only the chosen files."""
    is_wanted = _wants(parts)
    files = {p: f for p, f in release.files.items() if is_wanted(p.removeprefix(parts.into))}
    return release._replace(files=files)


def _wants(parts: Parts) -> Callable[[str], bool]:
    """The closest choice above a path decides."""
    choices = dict.fromkeys(parts.only, True) | dict.fromkeys(parts.skip, False)
    takes_the_rest = not parts.only or EVERYTHING in parts.only

    def is_wanted(path: str) -> bool:
        otherwise = takes_the_rest and not (parts.without_furniture and is_furniture(path))
        return next((choices[place] for place in _places(path) if place in choices), otherwise)

    return is_wanted


def _moved(parts: Parts, release: Release, folder: str) -> Parts:
    if folder != EVERYTHING and (not is_inside(folder) or is_reserved(folder)):
        raise MosaicError(
            "usage", f"--into {folder} is no folder for files in the home. Give one from its top."
        )
    into = "" if folder == EVERYTHING else f"{folder}/"
    if into and release.manifest.data.keys() & {"contract", "runtimes"}:
        raise MosaicError(
            "usage",
            f"{release.tree.name} instructs agents from the top of the home. Leave --into out.",
        )
    return parts if into == parts.into else parts._replace(into=into, stamps={})


def _known(typed: str, places: Collection[str], into: str, release: Release) -> str:
    """A file or folder that the release ships, named as in the source or as in the home."""
    path = _plain(typed)
    for spelling in (path, path.removeprefix(into)):
        if spelling == EVERYTHING or spelling in places:
            return spelling
    from difflib import get_close_matches

    close = sorted(place for place in places if place.endswith(f"/{path}"))
    close = close or get_close_matches(path, places, n=1, cutoff=0.8)
    hint = f"Did you mean {close[0]}?" if close else "Give its path from the top of the source."
    raise MosaicError("unknown-path", f"{release.tree.name} ships no {path}. {hint}")


def _plain(typed: str) -> str:
    return posixpath.normpath(typed.replace("\\", "/"))


def places_of(paths: Iterable[str]) -> set[str]:
    """These files and all of their folders: what a choice can name."""
    return {place for path in paths for place in _places(path)}


def _places(path: str) -> Iterable[str]:
    """A path and then its folders, innermost first."""
    while path:
        yield path
        path = path.rpartition("/")[0]
