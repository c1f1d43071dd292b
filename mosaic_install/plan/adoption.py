"""Adoption: finding where a home with no record stands, from the framework's past releases."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, File, Obstacle, digest
from mosaic_install.home.stamps import read_stamp
from mosaic_install.home.state import REPLACED, Entry
from mosaic_install.home.view import Home
from mosaic_install.merge.edits import marks
from mosaic_install.merge.text import canonical, decode
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.recognition import Vote, vote
from mosaic_install.plan.renames import lines_of
from mosaic_install.plan.standing import Standing
from mosaic_install.release.manifest import Legacy
from mosaic_install.release.release import Release, Shipped
from mosaic_install.release.sources import Source
from mosaic_install.release.templates import recover, render

Files = Mapping[str, Shipped]


def adopt(draft: Draft, source: Source, told: str | None) -> Standing | None:
    """Where the home stands, or None if nothing in it is this framework's. `told` is `--from`."""
    if not draft.names(""):
        return None
    manifest = source.release.manifest
    releases = [*source.past(), source.release]
    answers: dict[str, str] = {}
    rendered = [as_installed(draft, release, answers) for release in releases]
    present = [path for path in sorted(set().union(*rendered)) if draft.read(path) is not None]
    matching = {path: _matching(draft, path, rendered) for path in present}
    theirs = [p for p in present if any(p in f and f[p].rule.owner != "user" for f in rendered)]
    verdict = vote({path: matching[path] for path in theirs}, rendered)

    stamped = any(read_stamp(draft, layer.stamp) is not None for layer in manifest.layers)
    legacy = manifest.legacy
    flat = None if stamped or not legacy else _flat_version(draft, legacy, releases, verdict)
    if told or flat:
        verdict = _stated(releases, told or flat or "", bool(told), verdict)
    files = {
        path: _entry(draft, path, rendered, matching[path], verdict, legacy if flat else None)
        for path in present
    }
    signs = stamped or told or (legacy and draft.has(legacy.stamp))
    if not (
        signs or any(e.base for e in files.values()) or len(files) >= min(3, len(rendered[-1]) or 1)
    ):
        return None

    recognised = None if verdict.release is None else releases[verdict.release]
    if verdict.sure and verdict.release is not None:
        for path, shipped in rendered[verdict.release].items():
            files.setdefault(
                path, Entry(shipped.rule.owner, shipped.blob, shipped.blob, shipped.executable)
            )
    version = told or flat or (recognised.version if recognised else None)
    layers = (
        {layer.name: layer.version for layer in recognised.manifest.layers} if recognised else {}
    )
    if legacy and version and version in legacy.versions:
        layers = dict(legacy.versions[version])
    draft.notes.append(_told(version, verdict, bool(told), bool(flat), len(theirs)))
    answers.pop("home", None)
    return Standing(version, layers, files, answers, {}, {})


def adopt_strays(
    draft: Draft, standing: Standing, source: Source, is_moving: Callable[[str], bool]
) -> None:
    """Take in the files at old paths that a recorded home still has, when a layer is behind."""
    rendered = [as_installed(draft, release, dict(standing.answers)) for release in source.past()]
    for path in sorted(set().union(*rendered) - standing.files.keys()):
        if is_moving(path) and draft.has(path):
            matching = _matching(draft, path, rendered)
            standing.files[path] = _entry(
                draft, path, rendered, matching, Vote(None, False, 0), None
            )


def as_installed(home: Home, release: Release, answers: dict[str, str]) -> Files:
    """A release's files as they were filled in for this home. What it learns joins `answers`."""
    own: dict[str, str] = {}
    for path, shipped in release.files.items():
        if (shipped.rule.template or release.manifest.replace) and isinstance(
            live := home.read(path), File
        ):
            own = recover(release, path, live.data) | own
    answers |= own
    defaults = {question.key: question.default or "" for question in release.manifest.questions}
    return render(release, defaults | {"home": home.root} | answers)


def _matching(home: Home, path: str, rendered: Sequence[Files]) -> set[int]:
    """The releases that shipped just this text at this path."""
    live = home.read(path)
    if not isinstance(live, File):
        return set()
    blobs = {index: files[path].blob for index, files in enumerate(rendered) if path in files}
    name = digest(live.data)
    if exact := {index for index, blob in blobs.items() if blob.digest == name}:
        return exact
    form = canonical(live.data)
    alike = {blob for blob in set(blobs.values()) if canonical(blob.read()) == form}
    return {index for index, blob in blobs.items() if blob in alike}


def _flat_version(
    home: Home, legacy: Legacy, releases: Sequence[Release], verdict: Vote
) -> str | None:
    """The version of a home from before layer stamps, or None if the home is a later one."""
    stamp = read_stamp(home, legacy.stamp)
    if stamp is None:
        voted = (
            releases[verdict.release].version
            if verdict.sure and verdict.release is not None
            else None
        )
        return None if voted and voted not in legacy.versions else legacy.unstamped
    if str(stamp) not in legacy.versions:
        raise MosaicError(
            "damaged-stamp",
            f"{home.root}/{legacy.stamp} says {stamp}, and the known versions are "
            f"{', '.join(legacy.versions)}. Correct it, or get a newer release.",
        )
    return str(stamp)


def _stated(releases: Sequence[Release], version: str, by_user: bool, verdict: Vote) -> Vote:
    versions = [(release.version or "").removeprefix("v") for release in releases]
    if version.removeprefix("v") in versions:
        return verdict._replace(release=versions.index(version.removeprefix("v")), sure=True)
    if by_user:
        known = ", ".join(filter(None, versions)) or "none"
        raise MosaicError(
            "source",
            f"--from {version} is not among the known releases ({known}). "
            "Name one of them, or supply it with --history DIR.",
        )
    return verdict._replace(sure=False)


def _entry(
    home: Home,
    path: str,
    rendered: Sequence[Files],
    matching: set[int],
    verdict: Vote,
    legacy: Legacy | None,
) -> Entry:
    """A live file's base: the text that it matches, else the nearest one that it resembles."""
    versions = {index: files[path] for index, files in enumerate(rendered) if path in files}
    voted = len(rendered) if verdict.release is None else verdict.release
    order = sorted(matching or versions, key=lambda index: (index > voted, abs(index - voted)))
    blob, executable, rule = versions[order[0]]
    entry = Entry(rule.owner, blob, blob, executable)
    live = home.read(path)
    if matching or isinstance(live, Obstacle) or live is None:
        return entry if matching else entry._replace(base=None)

    candidates = [versions[index].blob for index in order if not legacy or index <= voted] or [blob]
    pristine = (
        home.read(legacy.defaults + path)
        if legacy and legacy.defaults and "/" not in path
        else None
    )
    if isinstance(pristine, File):
        candidates.append(Blob.of(pristine.data))
        if rule.owner in REPLACED:
            entry = entry._replace(past=tuple(sorted(marks(decode(pristine.data) or ""))))
    own = lines_of(canonical(live.data))
    lines = cache(lambda candidate: lines_of(canonical(candidate.read())))
    nearest = min(candidates, key=lambda candidate: len(own ^ lines(candidate)))
    if not _resembles(own, lines(nearest)):
        return entry._replace(base=None, waiting="unknown-base")
    sure = legacy is not None or (
        verdict.sure and voted in versions and nearest == versions[voted].blob
    )
    return entry._replace(shipped=nearest, base=nearest, waiting=None if sure else "unknown-base")


def _resembles(one: set[bytes], other: set[bytes]) -> bool:
    """Whether half of the shorter text is in the other. Headings and comments prove little."""
    first, second = (
        {line for line in lines if not line.startswith(b"#")} for lines in (one, other)
    )
    return one == other or 2 * len(first & second) >= max(1, min(len(first), len(second)))


def _told(version: str | None, verdict: Vote, by_user: bool, flat: bool, total: int) -> str:
    name = f"release {version}" if version else "the source's own release"
    if by_user:
        return f"Adopted as {name}, as --from says."
    if flat:
        return f"Adopted as a legacy home of {name}."
    if verdict.release is None:
        return "Adopted, though no file matches a known release exactly."
    surely = "surely" if verdict.sure else "probably"
    return f"Adopted: this is {surely} {name}, which {verdict.matched} of {total} files match."
