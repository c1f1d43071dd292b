"""What the user chose with --only or --skip keeps its meaning when a release renames it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from mosaic_install.home.unknown import UNKNOWN_TEXT
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft, parents
from mosaic_install.plan.lineage.folders import moved_folders
from mosaic_install.plan.lineage.pairing import Texts, find_renames
from mosaic_install.plan.lineage.renames import heirs, texts_of
from mosaic_install.release.manifest import installed_manifest
from mosaic_install.release.migrations import migrations, moved_paths
from mosaic_install.release.moves import after_moves, stated_moves
from mosaic_install.release.parts import EVERYTHING, places_of
from mosaic_install.sources.collection import INSTRUCTIONS
from mosaic_install.sources.news import has_news
from mosaic_install.sources.source import Source, with_parts
from mosaic_install.text.formats import SKILL_FILE
from mosaic_install.text.listing import a_few


def follow_choices(draft: Draft, source: Source) -> Source:
    """The source, narrowed by the names that the chosen files and folders have in its release."""
    home, whole, parts = draft.home, source.whole, source.parts
    if not (whole and home.install):
        return source
    # A path that was left to another framework is no dislike of what lay there.
    declined = {path for path in parts.skip if not home.record.entry(parts.into + path)}
    if parts.without_furniture:  # these were skipped unasked
        declined -= set(INSTRUCTIONS)
    shipped = places_of(whole.release.files)
    lost = {*parts.only, *declined} - shipped - {EVERYTHING}
    if not (lost and has_news(home, source.release)):
        return source

    lineage = _Lineage(home, whole)
    free = shipped - {*parts.only, *parts.skip}
    # Where a release joins a skipped skill with an installed one, the installed one counts.
    outside_skips = (path for path in lineage.installed if declined.isdisjoint(parents(path)))
    in_use = places_of(lineage.heir(path) or path for path in outside_skips)
    taken = places_of(path.removeprefix(parts.into) for path in source.release.files)
    arriving = taken - in_use
    heirs_of: dict[str, list[str]] = {}
    for choice in sorted(lost):  # a folder before what is in it
        found = lineage.heirs_of_choice(choice, is_skip=choice in declined)
        folder = next((each for each in parents(choice) if each in heirs_of), None)
        if folder and not found:  # the record has no text of a skipped file
            heirs_of[choice] = [each + choice.removeprefix(folder) for each in heirs_of[folder]]
            continue
        if choice in declined and not (found or lineage.knows_all):
            draft.notes += _doubt_about(choice, arriving)
        if joined := [path for path in found if choice in declined and path in in_use]:
            draft.notes.append(
                f"You skip {choice}, which is now part of {a_few(joined)}. That is installed, "
                "since it has files that you had."
            )
        if usable := [path for path in found if path in free and path not in joined]:
            heirs_of[choice] = usable
    if not heirs_of:
        return source
    renamed = [f"{old} to {_places_named(new)}" for old, new in heirs_of.items()]
    draft.notes.append(f"What you chose to take or skip follows these renames: {a_few(renamed)}.")
    only, skip = (
        {new for old in each for new in heirs_of.get(old, [old])}
        for each in (parts.only, parts.skip)
    )
    followed = parts._replace(only=tuple(sorted(only)), skip=tuple(sorted(skip - only)))
    return with_parts(home, whole, followed)


class _Lineage:
    """Where the installed release's files and folders lie in the source's. Paths are as shipped."""

    def __init__(self, home: Home, whole: Source) -> None:
        levels = {layer.name: layer.version for layer in installed_manifest(home).layers}
        due = (m for m in migrations(whole.release) if m.version > levels.get(m.layer, 0))
        self._moves = stated_moves(moved_paths(due))

        latest = texts_of(whole.release.files)
        since = _releases_since_install(home, whole)
        self.installed = _installed_texts(home)
        old = since[0] if since else self.installed
        renames = [*heirs(since, latest)][-1] if since else find_renames(old, latest)
        self._found: Mapping[str, str] = renames | moved_folders(old, latest, renames)
        self._old_places, self.knows_all = places_of(old), bool(since)
        self._moved_out_of: dict[str, list[str]] = defaultdict(list)
        self._moved_into: dict[str, list[str]] = defaultdict(list)
        for path in old.keys() - latest.keys():
            for folder in parents(self.heir(path) or ""):
                self._moved_into[folder].append(path)
            for folder in parents(path):
                self._moved_out_of[folder].append(path)

    def heir(self, place: str) -> str | None:
        return self._by_migrations(place) or self._found.get(place)

    def heirs_of_choice(self, place: str, is_skip: bool) -> list[str]:
        """Its new path or, for a folder that is broken up or joined, those of its files."""

        def shares_the_choice(path: str) -> bool:
            return (path in self.installed) != is_skip

        heir = self._new_heir(place)
        arrivals = self._moved_into.get(heir or "", ())
        if heir and all(shares_the_choice(p) or place in parents(p) for p in arrivals):
            return [heir]
        files = filter(shares_the_choice, self._moved_out_of.get(place, ()))
        found = {self._with_its_skill(path) for path in map(self._new_heir, files) if path}
        return sorted(path for path in found if found.isdisjoint(parents(path)))

    def _with_its_skill(self, path: str) -> str:
        folder, name = posixpath.split(path)
        return folder if name == SKILL_FILE and folder and folder not in self._old_places else path

    def _new_heir(self, place: str) -> str | None:
        """The user has decided on the old places already."""
        heir = self.heir(place)
        if not heir or heir in self._old_places:
            return None
        # The record lacks what was not chosen, so a like text in another folder may be an old copy.
        is_beside = posixpath.dirname(heir) == posixpath.dirname(place)
        return heir if self.knows_all or is_beside or self._by_migrations(place) else None

    def _by_migrations(self, place: str) -> str | None:
        for start in (place, f"{place}/"):
            if (path := after_moves(start, self._moves)) != start:
                return path.removesuffix("/")
        return None


def _doubt_about(skip: str, arriving: Iterable[str]) -> list[str]:
    """The record has no text of what was skipped, so any new neighbour may be its heir."""
    beside = sorted(path for path in arriving if posixpath.dirname(path) == posixpath.dirname(skip))
    note = (
        f"You skip {skip}, which this release lacks, and the source has no copy of the installed "
        f"release to show if it was renamed. Give --skip to `add` for its new name, if that is "
        f"among these new ones: {a_few(beside)}."
    )
    return [note] if beside else []


def _places_named(places: Sequence[str]) -> str:
    return places[0] if len(places) == 1 else f"{len(places)} places such as {places[0]}"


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
