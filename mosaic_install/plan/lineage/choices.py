"""What the user chose with --only or --skip keeps its meaning when a release renames it."""

import posixpath
from collections.abc import Mapping, Set

from mosaic_install.home.unknown import UNKNOWN_TEXT
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft, parents
from mosaic_install.plan.lineage.folders import moved_folders
from mosaic_install.plan.lineage.pairing import Texts, find_renames, unique
from mosaic_install.plan.lineage.renames import heirs, texts_of
from mosaic_install.release.migrations import migrations, moved_path, moved_paths
from mosaic_install.release.parts import WHOLE
from mosaic_install.sources.collection import INSTRUCTIONS
from mosaic_install.sources.news import has_news
from mosaic_install.sources.source import Source, with_parts
from mosaic_install.text.listing import a_few


def follow_choices(draft: Draft, source: Source) -> Source:
    """The source, narrowed by the names that the chosen files and folders have in its release."""
    home, whole, parts = draft.home, source.whole, source.parts
    if not (whole and home.install):
        return source
    shipped = _places(whole.release.files.keys())
    # A path that is skipped to make way for another's file is no dislike of what lay there.
    declined = {path for path in parts.skip if not home.has(parts.into + path)}
    if parts.without_furniture:  # these were skipped unasked, whether or not they were shipped
        declined -= set(INSTRUCTIONS)
    lost = {*parts.only, *declined} - shipped - {WHOLE}
    if not (lost and has_news(home, source.release)):
        return source

    heir_of = _stated(whole, lost)
    if unexplained := lost - heir_of.keys():
        heir_of |= _found(home, whole, unexplained)
    free = shipped - {*parts.only, *parts.skip}
    heir_of = {old: new for new, old in unique(heir_of).items() if new in free}
    if not heir_of:
        return source
    renamed = [f"{old} to {new}" for old, new in sorted(heir_of.items())]
    draft.notes.append(f"What you chose to take or skip follows these renames: {a_few(renamed)}.")
    only, skip = ({heir_of.get(path, path) for path in each} for each in (parts.only, parts.skip))
    followed = parts._replace(only=tuple(sorted(only)), skip=tuple(sorted(skip)))
    return with_parts(home, whole, followed)


def _places(paths: Set[str]) -> set[str]:
    return {*paths, *(folder for path in paths for folder in parents(path))}


def _stated(whole: Source, lost: Set[str]) -> dict[str, str]:
    """By the release's migrations."""
    moves = moved_paths(migrations(whole.release))
    found = {}
    for choice in lost:
        for start in (choice, f"{choice}/"):
            path = start
            for old, new in moves.items():
                path = (new and moved_path(path, old, new)) or path
            if path != start:
                found[choice] = path.removesuffix("/")
    return found


def _found(home: Home, whole: Source, lost: Set[str]) -> dict[str, str]:
    """By the texts. Only a place that is new in the release can be a choice's heir."""
    latest = texts_of(whole.release.files)
    if since := _releases_since_install(home, whole):
        *_, renames = heirs(since, latest)
        old = since[0]
    else:
        old = _installed_texts(home)
        renames = find_renames(old, latest)
    known = _places(old.keys())
    moves: Mapping[str, str] = renames | moved_folders(old, latest, renames)
    found = {path: moves[path] for path in lost & moves.keys() if moves[path] not in known}
    if since:
        return found
    # The record lacks what was not chosen, so a like text in another folder may be an old copy.
    return {a: b for a, b in found.items() if posixpath.dirname(a) == posixpath.dirname(b)}


def _releases_since_install(home: Home, whole: Source) -> list[Texts]:
    """The installed release, whole, and those after it. Empty if the source does not have it."""
    install = home.installed()
    past = whole.past() if install.version else []
    for index, release in enumerate(past):
        if release.version == install.version:
            return [texts_of(each.files) for each in past[index:]]
    commit = install.source.get("commit")
    installed = whole.commits.release(commit) if commit and whole.commits else None
    return [texts_of(installed.files)] if installed else []


def _installed_texts(home: Home) -> Texts:
    install = home.installed()
    return {
        path.removeprefix(install.parts.into): entry.shipped.shareable or entry.shipped
        for path, entry in install.files.items()
        if entry.shipped != UNKNOWN_TEXT
    }
