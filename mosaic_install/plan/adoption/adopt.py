"""Adoption: finding where a home with no record stands, from the framework's past releases."""

from collections.abc import Callable, Mapping, Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.home.record import Entry
from mosaic_install.home.stamps import read_stamp
from mosaic_install.home.view import Home
from mosaic_install.plan.adoption.announce import announce
from mosaic_install.plan.adoption.dating import date
from mosaic_install.plan.adoption.entries import (
    deleted_entries,
    entry_for,
    is_foreign,
    legacy_entry,
)
from mosaic_install.plan.adoption.recognition import Recognition, stated
from mosaic_install.plan.adoption.survey import Survey, survey_of
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lineage.renames import texts_of
from mosaic_install.plan.standing import Standing
from mosaic_install.release.filled import recover
from mosaic_install.release.manifest import Legacy, Manifest
from mosaic_install.release.release import Release
from mosaic_install.release.templates import as_installed
from mosaic_install.release.versions import version_key
from mosaic_install.sources.source import Source

_NAMESAKES = 3
"""So many files with a framework's names are no coincidence, whatever they hold."""


def adopt(draft: Draft, source: Source, told: str | None) -> Standing | None:
    """Where the home stands, or None if nothing in it is this framework's. `told` is `--from`."""
    if not draft.names(""):
        return None
    dating = date(draft, source, known_releases(source), told)
    manifest, releases = source.release.manifest, dating.releases

    # Only the paths that some release shipped are read. The rest of the folder is not ours.
    answers, doubted = recover(draft, releases)
    rendered = [as_installed(release, answers, draft.root) for release in releases]
    present = [path for path in sorted(set().union(*rendered)) if draft.read(path)]
    survey = survey_of(draft, present, rendered)
    stamps = {layer.name: read_stamp(draft, layer.stamp) for layer in manifest.layers}
    stamped = any(stamp is not None for stamp in stamps.values())
    if not (told or stamped or _has_signs(draft, manifest, survey)):
        return None

    # What the user says outranks a legacy stamp, which outranks the vote.
    vote = _confirmed_by_stamps(dating.recognise(survey), stamps, releases)
    legacy = None if stamped else manifest.legacy
    legacy_version = _legacy_version(draft, legacy, releases, survey) if legacy else None
    is_known_legacy = legacy_version and any(
        release.version == legacy_version for release in releases
    )
    if told or is_known_legacy:
        vote = stated(release_named(releases, told or legacy_version or "", survey))
    start = releases[vote.oldest]
    version = (
        start.version if told else legacy_version or (start.version if survey.unedited else None)
    )

    files, doubts = {}, {}
    for path in present:
        if legacy and legacy_version and path in survey.edited:
            files[path] = legacy_entry(draft, survey, path, vote, legacy)
        elif not is_foreign(survey, path, vote):
            files[path], doubts[path] = entry_for(survey, path, vote, trust=bool(told))
    files |= deleted_entries(
        survey, present, vote, trust=bool(told), is_legacy=bool(legacy_version)
    )

    layers = _layers(start) if version else {}
    if manifest.legacy and version and version in manifest.legacy.versions:
        layers = dict(manifest.legacy.versions[version])
    given = "stated" if told else "legacy" if legacy_version else None
    certainty = announce(draft, survey, vote, releases, given)
    answers.pop("home", None)
    asked = (*start.manifest.questions, *releases[vote.best].manifest.questions)
    defaulted = frozenset(q.key for q in asked if answers.get(q.key, ()) == q.default)
    return Standing(
        version,
        layers,
        files,
        answers,
        possible_bases=doubts,
        defaulted=defaulted,
        doubted=doubted,
        former_paths=None if given or certainty == "sure" else (),
    )


def unrecorded_entries(
    home: Home, standing: Standing, source: Source, is_wanted: Callable[[str], bool]
) -> dict[str, Entry]:
    """Entries for the files that a recorded home has at paths that only past releases shipped."""
    rendered = [as_installed(release, standing.answers, home.root) for release in source.past()]
    unrecorded = sorted(set().union(*rendered) - standing.files.keys())
    paths = [path for path in unrecorded if is_wanted(path) and home.has(path)]
    survey = survey_of(home, paths, rendered)
    any_release = Recognition(len(rendered) - 1, frozenset(range(len(rendered))))
    return {path: entry_for(survey, path, any_release)[0] for path in paths}


def known_releases(source: Source) -> list[Release]:
    """The past releases and the source's own, oldest first. The history may hold that one too."""
    own = source.release
    past: list[Release] = []
    for release in source.past():
        if not any(_repeats(release, other) for other in past):
            past.append(release)
    if any(_repeats(own, other) for other in past):
        return past
    releases = [*past, own]
    return sorted(releases, key=lambda r: version_key(r.version)) if own.version else releases


def _repeats(one: Release, other: Release) -> bool:
    """A version alone does not show it, since authors forget to raise theirs."""
    return one.version in (None, other.version) and texts_of(one.files) == texts_of(other.files)


def release_named(releases: Sequence[Release], version: str, survey: Survey) -> int:
    """The release that a version names. Of several, the one that the home's files support."""
    versions = [(release.commit or release.version or "").removeprefix("v") for release in releases]
    if version.removeprefix("v") not in filter(None, versions):
        known = ", ".join(filter(None, versions)) or "none"
        raise MosaicError(
            "source",
            f"--from {version} is not among the known releases ({known}). "
            "Name one of them or a git source's commit, or supply it with --history DIR.",
        )
    named = [n for n, each in enumerate(versions) if each == version.removeprefix("v")]
    return max(named, key=survey.support) if len(named) > 1 else named[0]


def _has_signs(home: Home, manifest: Manifest, survey: Survey) -> bool:
    names = len(survey.unedited) + len(survey.edited)
    return bool(
        survey.unedited
        or names >= min(_NAMESAKES, len(survey.releases[-1]) or 1)
        or (manifest.legacy and home.has(manifest.legacy.stamp))
        or any(file.resembles_any() for file in survey.edited.values())
    )


def _layers(release: Release) -> dict[str, int]:
    return {layer.name: layer.version for layer in release.manifest.layers}


def _confirmed_by_stamps(
    vote: Recognition, stamps: Mapping[str, int | None], releases: Sequence[Release]
) -> Recognition:
    """Stamps that only one release shipped identify it, if the unedited files agree."""
    stamped_alike = [n for n, release in enumerate(releases) if _layers(release) == stamps]
    if stamps and len(releases) > 1 and stamped_alike == [vote.best] and not vote.gap:
        return stated(vote.best)._replace(has_predecessor=vote.has_predecessor)
    return vote


def _legacy_version(
    home: Home, legacy: Legacy, releases: Sequence[Release], survey: Survey
) -> str | None:
    """The version of a home from before layer stamps, or None if the home is a later one."""
    stamp = read_stamp(home, legacy.stamp)
    if stamp is None:  # it may have been lost, so the files have the last word
        support = {release.version: survey.support(n) for n, release in enumerate(releases)}
        version = max((legacy.unstamped, *support), key=lambda each: support.get(each, 0))
        is_known = version in legacy.versions and not _holds_only_users_files(survey)
        return version if is_known else None
    if str(stamp) not in legacy.versions:
        raise MosaicError(
            "damaged-stamp",
            f"{home.root}/{legacy.stamp} says {stamp}, and the known versions are "
            f"{', '.join(legacy.versions)}. Correct it, or get a newer release.",
        )
    return str(stamp)


def _holds_only_users_files(survey: Survey) -> bool:
    """As `uninstall` leaves a home. Those files say nothing of its layout."""
    present = survey.unedited.keys() | survey.edited.keys()
    shipped = (files[path] for files in survey.releases for path in present & files.keys())
    return all(file.rule.owner == "user" for file in shipped)
