"""Adoption: finding where a home with no record stands, from the framework's past releases."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, File
from mosaic_install.home.stamps import read_stamp
from mosaic_install.home.state import REPLACED, Entry
from mosaic_install.home.view import Home
from mosaic_install.merge.edits import marks
from mosaic_install.merge.text import decode
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.recognition import Recognition, stated
from mosaic_install.plan.renames import texts_of
from mosaic_install.plan.standing import Standing
from mosaic_install.plan.survey import Files, Survey
from mosaic_install.release.filled import recover
from mosaic_install.release.manifest import Legacy, Manifest
from mosaic_install.release.release import Release, version_key
from mosaic_install.release.sources import Source
from mosaic_install.release.templates import render

_NAMESAKES = 3
"""So many files with a framework's names are no coincidence, whatever they hold."""


def adopt(draft: Draft, source: Source, told: str | None) -> Standing | None:
    """Where the home stands, or None if nothing in it is this framework's. `told` is `--from`."""
    if not draft.names(""):
        return None
    manifest, releases = source.release.manifest, known_releases(source)
    answers = recover(draft, releases)
    rendered = [as_installed(draft, release, answers) for release in releases]
    present = [path for path in sorted(set().union(*rendered)) if draft.read(path)]
    survey = _survey(draft, present, rendered)
    stamps = {layer.name: read_stamp(draft, layer.stamp) for layer in manifest.layers}
    stamped = any(stamp is not None for stamp in stamps.values())
    if not (told or stamped or _has_signs(draft, manifest, survey)):
        return None

    # What the user says outranks a legacy stamp, which outranks the vote.
    home = _vouched(survey.recognise(), stamps, releases)
    legacy = None if stamped else manifest.legacy
    flat = _flat_version(draft, legacy, [releases[n] for n in home.rivals]) if legacy else None
    if told or (flat and any(release.version == flat for release in releases)):
        home = stated(place(releases, told or flat or ""))
    # Migrations start from the oldest release that the home may hold.
    start = releases[min(home.gap, default=home.best)]
    version = start.version if told else flat or (start.version if survey.unedited else None)

    files, doubts = {}, {}
    for path in present:
        if legacy and flat and path in survey.edited:
            files[path] = _legacy_entry(draft, survey, path, home, legacy)
        elif not _is_foreign(survey, path, home):
            files[path], doubts[path] = entry_for(survey, path, home, trust=bool(told))
    files |= _deleted(survey, present, home, trust=bool(told or flat))

    layers = _layers(start) if version else {}
    if manifest.legacy and version and version in manifest.legacy.versions:
        layers = dict(manifest.legacy.versions[version])
    _report(draft, survey, home, releases, "stated" if told else "legacy" if flat else None)
    answers.pop("home", None)
    return Standing(version, layers, files, answers, {}, {}, doubts)


def adopt_strays(
    draft: Draft, standing: Standing, source: Source, is_moving: Callable[[str], bool]
) -> None:
    """Take in the files at old paths that a recorded home still has, when a layer is behind."""
    rendered = [as_installed(draft, release, standing.answers) for release in source.past()]
    unrecorded = sorted(set().union(*rendered) - standing.files.keys())
    strays = [path for path in unrecorded if is_moving(path) and draft.has(path)]
    survey = _survey(draft, strays, rendered)
    any_release = Recognition(len(rendered) - 1, frozenset(range(len(rendered))))
    for path in strays:
        standing.files[path], _ = entry_for(survey, path, any_release)


def as_installed(home: Home, release: Release, answers: Mapping[str, str]) -> Files:
    """A release's files as they were filled in for this home."""
    defaults = {question.key: question.default or "" for question in release.manifest.questions}
    return render(release, {**defaults, "home": home.root, **answers})


def known_releases(source: Source) -> list[Release]:
    """The past releases and the source's own, oldest first. The history may hold that one too."""
    own = source.release
    past = list({release.version: release for release in source.past()}.values())
    texts = texts_of(own.files)
    if any(own.version in (None, r.version) and texts_of(r.files) == texts for r in past):
        return past
    releases = [*past, own]
    return sorted(releases, key=lambda r: version_key(r.version)) if own.version else releases


def place(releases: Sequence[Release], version: str) -> int:
    versions = [(release.version or "").removeprefix("v") for release in releases]
    if version.removeprefix("v") not in filter(None, versions):
        known = ", ".join(filter(None, versions)) or "none"
        raise MosaicError(
            "source",
            f"--from {version} is not among the known releases ({known}). "
            "Name one of them, or supply it with --history DIR.",
        )
    return versions.index(version.removeprefix("v"))


def entry_for(
    survey: Survey, path: str, home: Recognition, trust: bool = False
) -> tuple[Entry, list[Blob]]:
    """A live file's entry. If it waits only for a choice among some bases, those come with it."""
    entry = _shipped_entry(survey, path, home)
    if text := survey.unedited_text(path, home):
        return entry._replace(shipped=text, base=text), []
    if path not in survey.edited:  # something that is not a file stands there
        return entry._replace(base=None), []
    file = survey.edited[path]
    expected = file.texts.get(home.best)
    bases, complete = ([expected], True) if trust and expected else survey.bases(path, home)
    if not file.resembles(bases[0]):
        if not (home.sure and expected) or entry.owner in REPLACED:
            return entry._replace(base=None, waiting="unknown-base"), []
        bases = [expected]
    entry = entry._replace(shipped=bases[0], base=bases[0])
    if complete and len(bases) == 1:
        return entry, []
    return entry._replace(waiting="unknown-base"), bases if complete else []


def _survey(home: Home, paths: Iterable[str], rendered: Sequence[Files]) -> Survey:
    live = {path: node.data for path in paths if isinstance(node := home.read(path), File)}
    return Survey(live, rendered)


def _shipped_entry(survey: Survey, path: str, home: Recognition) -> Entry:
    """A path's entry in the home's release, else in the closest that ships it, older first."""
    shipping = (n for n, files in enumerate(survey.releases) if path in files)
    closest = min(shipping, key=lambda n: (n > home.best, abs(n - home.best)))
    blob, executable, rule = survey.releases[closest][path]
    return Entry(rule.owner, blob, blob, executable)


def _has_signs(home: Home, manifest: Manifest, survey: Survey) -> bool:
    names = len(survey.unedited) + len(survey.edited)
    return bool(
        survey.unedited
        or names >= min(_NAMESAKES, len(survey.releases[-1]) or 1)
        or (manifest.legacy and home.has(manifest.legacy.stamp))
        or any(any(map(file.resembles, file.texts.values())) for file in survey.edited.values())
    )


def _is_foreign(survey: Survey, path: str, home: Recognition) -> bool:
    """Whether a file only shares its name with one of a release that the home does not hold."""
    file = survey.edited.get(path)
    if not file or home.gap or home.rivals & file.texts.keys():
        return False
    return not any(map(file.resembles, file.texts.values()))


def _deleted(
    survey: Survey, present: Sequence[str], home: Recognition, trust: bool
) -> dict[str, Entry]:
    """The missing files that were surely installed once, whichever release the home holds."""
    expected = survey.releases[home.best]
    missing = expected.keys() - present
    if not trust and (home.older != "no" or 2 * len(missing) > len(expected)):
        return {}
    possible = [survey.releases[n] for n in home.rivals | home.suspects]
    return {
        path: _shipped_entry(survey, path, home)
        for path in sorted(missing)
        if all(path in files for files in possible)
    }


def _layers(release: Release) -> dict[str, int]:
    return {layer.name: layer.version for layer in release.manifest.layers}


def _vouched(
    home: Recognition, stamps: Mapping[str, int | None], releases: Sequence[Release]
) -> Recognition:
    """Stamps that only the voted release has settle it, unless unedited files disagree."""
    stamped_alike = [n for n, release in enumerate(releases) if _layers(release) == stamps]
    if stamps and len(releases) > 1 and stamped_alike == [home.best] and not home.gap:
        return stated(home.best)
    return home


def _flat_version(home: Home, legacy: Legacy, voted: Sequence[Release]) -> str | None:
    """The version of a home from before layer stamps, or None if the home is a later one."""
    stamp = read_stamp(home, legacy.stamp)
    if stamp is None:
        return legacy.unstamped if any(r.version in legacy.versions for r in voted) else None
    if str(stamp) not in legacy.versions:
        raise MosaicError(
            "damaged-stamp",
            f"{home.root}/{legacy.stamp} says {stamp}, and the known versions are "
            f"{', '.join(legacy.versions)}. Correct it, or get a newer release.",
        )
    return str(stamp)


def _legacy_entry(
    draft: Draft, survey: Survey, path: str, home: Recognition, legacy: Legacy
) -> Entry:
    """An edited file may be older than a legacy stamp says, and is never newer."""
    entry, file = _shipped_entry(survey, path, home), survey.edited[path]
    texts = [file.texts[n] for n in reversed(list(file.texts)) if n <= home.best]
    pristine = draft.read(legacy.defaults + path) if legacy.defaults and "/" not in path else None
    if isinstance(pristine, File):
        texts.append(Blob.of(pristine.data))
        if entry.owner in REPLACED:
            entry = entry._replace(past=tuple(sorted(marks(decode(pristine.data) or ""))))
    nearest = min(texts, key=file.distance, default=entry.shipped)
    if file.resembles(nearest):
        return entry._replace(shipped=nearest, base=nearest)
    return entry._replace(base=None, waiting="unknown-base")


def _report(
    draft: Draft, survey: Survey, home: Recognition, releases: Sequence[Release], given: str | None
) -> None:
    """Say which release was recognised, and how surely."""

    def called(release: int) -> str:
        version = releases[release].version
        return f"release {version}" if version else "the source's own release"

    expected = [p for p, file in survey.releases[home.best].items() if file.rule.owner != "user"]
    matched = sum(home.best in survey.unedited.get(path, ()) for path in expected)
    name, share = called(home.best), f"{matched} of its {len(expected)} files match exactly"
    sides = " and ".join(map(called, sorted(home.gap)))
    doubt = f"lie between {sides}, or mix them" if sides else "be older than any known release"
    sentences = {
        "stated": f"Adopted as {name}, as --from says: {share}.",
        "legacy": f"Adopted as a legacy home of {name}.",
        "sure": f"Adopted: this is surely {name}, as {share}.",
        "probable": f"Adopted: this is probably {name}, as {share}.",
        "unsure": f"Adopted: the nearest is {name}, but only {share}. The home may {doubt}.",
        "unknown": "Adopted, though no file matches a known release exactly.",
    }
    by_vote = (
        "unsure" if home.gap or home.older == "likely" else "sure" if home.sure else "probable"
    )
    certainty = given or (by_vote if survey.unedited else "unknown")
    advice = " If you know its release, --from VERSION with --history DIR settles what waits."
    draft.notes.append(sentences[certainty] + advice * (certainty in ("unsure", "unknown")))
    draft.adopted = {
        "release": None if certainty == "unknown" else releases[home.best].version,
        "certainty": certainty,
        "matched": matched,
        "files": len(expected),
    }
