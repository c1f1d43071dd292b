"""Opening a source: its release, its past, and what the home should remember of it."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_inside, read_file
from mosaic_install.home.record import Parts
from mosaic_install.home.view import Home
from mosaic_install.release.manifest import MANIFEST, Manifest, parse, recorded_manifest
from mosaic_install.release.release import Release, load, with_recorded_modes
from mosaic_install.release.tables import load_toml
from mosaic_install.release.tree import FolderTree, Tree
from mosaic_install.sources.catalogue import Catalogue, Visit
from mosaic_install.sources.finding import find_origin
from mosaic_install.sources.folder import FolderCatalogue
from mosaic_install.sources.origin import Fetching, Origin, SourceOptions, is_url
from mosaic_install.sources.past import Past, in_folder, recorded
from mosaic_install.system.folders import names_users_folder
from mosaic_install.system.modes import HAS_MODES

if TYPE_CHECKING:
    from mosaic_install.sources.commits import Commits


class Source(NamedTuple):
    release: Release
    past: Callable[[], list[Release]]
    """The earlier releases, oldest first. Most runs never ask."""
    portable: Mapping[str, Any]
    """What the record remembers of it."""
    local: dict[str, Any]
    """What only this machine remembers of it: paths, and the tags that it installed before."""
    newer: str | None = None
    """A newer release than this one, which --ref holds back or which has not been fetched."""
    past_holding: Callable[[frozenset[str]], list[Release]] | None = None
    """A quicker way to the past, for a few paths."""
    arguments: tuple[str, ...] = ()
    """The options that named it, for a command that a message suggests. They hold no password."""
    commits: "Commits | None" = None
    around: Tree | None = None
    """The whole of a source whose framework is a subfolder of it, or its installer's work."""
    parts: Parts = Parts()
    """Which of its files its releases are left with, and where."""
    notes: Sequence[str] = ()
    """For the report. Opening its past may add to them."""
    whole: "Source | None" = None
    """The same as its author made it, if the user has chosen parts or a folder."""

    @property
    def as_added(self) -> tuple[str, ...]:
        """The same for `add`, which takes the source itself first."""
        return self.arguments[1:] if self.arguments[:1] == ("--source",) else self.arguments

    def past_at(self, paths: frozenset[str]) -> list[Release]:
        """The earlier releases, with only their files at these paths."""
        releases = self.past_holding(paths) if self.past_holding else self.past()
        return [r._replace(files={p: r.files[p] for p in paths if p in r.files}) for r in releases]

    def changed(self, change: Callable[[Release], Release]) -> "Source":
        """The source with a change made to each of its releases."""
        holding = self.past_holding
        return self._replace(
            release=change(self.release),
            past=cache(lambda: list(map(change, self.past()))),
            past_holding=(lambda paths: list(map(change, holding(paths)))) if holding else None,
            commits=self.commits and self.commits.changed(change),
        )


def open_source(home: Home, options: SourceOptions, fetching: Fetching | None = None) -> Source:
    """The source of the framework in focus, with the parts that the user has chosen."""
    whole = _open_whole(home, options, fetching)
    parts = home.install.parts if home.install else Parts()
    if options.only or options.skip or options.into or parts != Parts():
        from mosaic_install.release.parts import chosen

        parts = chosen(parts, whole.release, options.only, options.skip, options.into)
    return with_parts(home, whole, parts)


def with_parts(home: Home, whole: Source, parts: Parts) -> Source:
    """A source as this home is to get it."""
    source = whole if parts == Parts() else _narrowed(whole, parts)
    if not HAS_MODES and home.install and isinstance(source.release.tree, FolderTree):
        return source._replace(release=with_recorded_modes(source.release, home.install.files))
    return source


def _narrowed(whole: Source, parts: Parts) -> Source:
    from mosaic_install.release.parts import narrowed, placed

    source = whole._replace(whole=whole, parts=parts)
    if holding := whole.past_holding:
        source = source._replace(
            past_holding=lambda paths: holding(frozenset(p.removeprefix(parts.into) for p in paths))
        )
    return source.changed(lambda each: narrowed(placed(each, parts), parts))


def _open_whole(home: Home, options: SourceOptions, fetching: Fetching | None) -> Source:
    origin = find_origin(home, options)
    signers = _signers(home, options.signers)
    visit = Visit(home, origin, options, signers, fetching or Fetching())
    catalogue = _catalogue(visit)
    command = _command(origin, options)
    if command:
        from mosaic_install.sources.installer.source import InstallerCatalogue

        catalogue = InstallerCatalogue(visit, catalogue, command, partial(_subdir, origin, options))
    offer = catalogue.open(_pin(origin, options))
    subdir = "" if command else _subdir(origin, options, offer.tree)  # an installer has used it
    tree = offer.tree.subtree(subdir) if subdir else offer.tree
    given, given_path = _given_manifest(home, origin, options, tree)
    release = load(tree, offer.version, given)

    def whole_releases() -> list[Release]:
        supplied = _in_history_folders(release, options.history, subdir, given)
        if not offer.shelf:
            return supplied
        from mosaic_install.sources.shelves import near_home

        return supplied + near_home(visit, offer.shelf, release, subdir, given)

    past = Past(whole_releases, offer.earlier, subdir, given)

    is_own = origin.location.startswith("file:") and names_users_folder(origin.location)
    url = origin.location if is_url(origin.location) and not is_own else None
    path = None if url or origin.kind == "bundled" else origin.location
    portable = {"kind": origin.kind, "url": url, "subdir": subdir, "signers": signers}
    typed_run = options.run and offer.local.get("whole_run", offer.portable.get("run"))
    return Source(
        release,
        past.whole,
        _stated({**portable, "manifest": "given" if given else None, **offer.portable}),
        _stated({"url": url, "path": path, "manifest": given_path, **offer.local}),
        offer.newer,
        past.holding if origin.kind == "git" else None,
        _arguments(origin, options._replace(run=typed_run)),
        notes=offer.notes,
        commits=offer.log.as_releases(subdir, given) if offer.log else None,
        around=offer.tree if subdir else offer.around,
    )


def _arguments(origin: Origin, options: SourceOptions) -> tuple[str, ...]:
    paths = {"--manifest": options.manifest, "--history": options.history}
    if options.signers != "none":
        paths["--signers"] = options.signers
    named = {
        "--source": origin.location if options.source else None,
        "--ref": options.ref,
        "--subdir": options.subdir,
        "--run": options.run,
        "--from": options.from_version,
        **{option: os.path.abspath(path) for option, path in paths.items() if path},
    }
    return tuple(word for option, value in named.items() if value for word in (option, value))


def _signers(home: Home, typed: str | None) -> list[str]:
    """The pinned keys are the home's, so they hold for any source that it is given."""
    if typed is None:
        return list(home.install.source.get("signers", ())) if home.install else []
    if typed == "none":
        return []
    from mosaic_install.sources.git.signers import read_signers

    return read_signers(typed)


def _catalogue(visit: Visit) -> Catalogue:
    """Each kind is imported only by the runs that meet it."""
    if visit.origin.kind == "git":
        from mosaic_install.sources.git.source import GitCatalogue

        return GitCatalogue(visit)
    if visit.signers:
        raise MosaicError(
            "signature",
            f"{visit.origin.location} is no git tag, so it has no signature. This home takes only "
            "signed releases: name a git --source, or drop the pin with --signers none.",
        )
    if visit.origin.kind == "archive":
        from mosaic_install.sources.archive.source import ArchiveCatalogue

        return ArchiveCatalogue(visit)
    if visit.origin.kind in ("npm", "pypi"):
        from mosaic_install.sources.registry.source import RegistryCatalogue

        return RegistryCatalogue(visit)
    return FolderCatalogue(visit)


def _command(origin: Origin, options: SourceOptions) -> str | None:
    """A --run holds until `--run none`. This machine may have words of it that the record lacks."""
    command: str | None = origin.recorded.get("run")
    if options.run is not None:
        command = options.run
    elif command and command == origin.remembered.get("run"):
        command = origin.remembered.get("whole_run", command)
    return None if command == "none" else command


def _pin(origin: Origin, options: SourceOptions) -> str | None:
    """A --ref holds until `--ref latest`."""
    pin: str | None = origin.recorded.get("ref") if options.ref is None else options.ref
    return None if pin == "latest" else pin


def _subdir(origin: Origin, options: SourceOptions, tree: Tree) -> str:
    typed = origin.recorded.get("subdir", "") if options.subdir is None else options.subdir
    subdir = str(typed).removeprefix("./").rstrip("/")
    if subdir in ("", "."):
        return ""
    if not is_inside(subdir):
        raise MosaicError(
            "source", f"--subdir {subdir} leads out of the source. Give a path in it."
        )
    if tree.files(subdir, lambda _: True) is not None:
        return subdir
    if options.subdir is None and origin.is_elsewhere:
        return ""
    raise MosaicError(
        "source",
        f"{tree.name} has no folder {subdir}. Name another with --subdir. For its top, give "
        "--subdir . to `add`, with --only for each part that you want.",
    )


def _given_manifest(
    home: Home, origin: Origin, options: SourceOptions, tree: Tree
) -> tuple[Manifest | None, str | None]:
    """The user's own manifest and its path. The record's copy serves where the file is missing."""
    if options.manifest is not None:
        return _read_manifest(options.manifest), os.path.abspath(options.manifest)
    if "manifest" not in origin.recorded:
        return None, None
    path = origin.remembered.get("manifest", "")
    path = path if os.path.isfile(path) else None
    given = _read_manifest(path) if path else recorded_manifest(home)
    if origin.is_elsewhere and (tree.file(MANIFEST) or not load(tree, given=given).files):
        return None, None
    return given, path


def _read_manifest(typed: str) -> Manifest:
    name = os.path.abspath(typed)
    return parse(load_toml(read_file(name)[0], name, "manifest"), name)


def _in_history_folders(
    release: Release, history: str | None, subdir: str, given: Manifest | None
) -> list[Release]:
    supplied = in_folder(FolderTree(os.path.abspath(history)), given, subdir) if history else []
    return [*supplied, *recorded(release, given)]


def _stated(facts: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in facts.items() if value}
