"""How a home stands: against its record, and against what its source is known to offer."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.edited import classify
from mosaic_install.home.items import OpenItem
from mosaic_install.home.record import Entry, Install, Owner
from mosaic_install.home.stamps import read_stamp
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.items import open_items
from mosaic_install.plan.merging.sharing import co_holders
from mosaic_install.release.manifest import installed_manifest
from mosaic_install.release.versions import version_key
from mosaic_install.sources.news import has_news
from mosaic_install.sources.origin import SourceOptions
from mosaic_install.sources.source import Source, open_source
from mosaic_install.text.listing import a_few

HowEdited = Literal["modified", "deleted", "blocked"]
_CHANGES: dict[str, HowEdited] = {"edited": "modified", "absent": "deleted", "blocked": "blocked"}


class LayerStatus(NamedTuple):
    name: str
    stamp: int | None
    expected: int


class Edited(NamedTuple):
    path: str
    owner: Owner
    change: HowEdited
    replaced: bool
    """Whether the next upgrade would replace it."""


class LinkStatus(NamedTuple):
    runtime: str
    path: str
    state: Literal["current", "stale", "shadowed", "damaged"]
    reason: str | None = None


class FrameworkStatus(NamedTuple):
    name: str | None
    version: str | None
    behind: str | None
    """Why an upgrade is due, if one is."""
    available: str | None = None
    layers: tuple[LayerStatus, ...] = ()
    edited: tuple[Edited, ...] = ()
    notes: tuple[str, ...] = ()
    held_back: bool = False
    """Whether --ref keeps it from the release that is available."""


class Status(NamedTuple):
    frameworks: tuple[FrameworkStatus, ...]
    open: tuple[OpenItem, ...]
    links: tuple[LinkStatus, ...] = ()
    breaches: tuple[str, ...] = ()
    """What an extension holds against the home."""
    pulled_removal: str | None = None
    """What is left to do, now that a pull has removed a framework."""

    @property
    def needs_user(self) -> bool:
        astray = any(link.state != "current" for link in self.links)
        behind = self.pulled_removal or any(each.behind for each in self.frameworks)
        replaced = any(file.replaced for each in self.frameworks for file in each.edited)
        return bool(behind or self.open or astray or replaced or self.breaches)


def survey(home: Home) -> Status:
    if home.record.installs:
        frameworks = tuple(home.for_each(lambda: standing_of(home, *known_source(home))).values())
    else:
        frameworks = (_unrecorded(home),)
    return Status(frameworks, tuple(open_items(home)), pulled_removal=_pulled_removal(home))


def _pulled_removal(home: Home) -> str | None:
    if not home.stored.departed:
        return None
    from mosaic_install.plan.frameworks.leaving import take_out_departed

    draft = Draft(home)
    try:
        take_out_departed(draft)
    except MosaicError as error:
        return str(error)
    if paths := [change.path for change in draft.changes()]:
        return (
            f"Git has taken {a_few(sorted(home.stored.departed))} away, but ignores "
            f"{a_few(paths)}. Run `{home.command('upgrade')}`."
        )
    return None


def standing_of(home: Home, source: Source | None, notes: list[str]) -> FrameworkStatus:
    """How the framework in focus stands."""
    install = home.installed()
    layers = tuple(
        LayerStatus(layer.name, read_stamp(home, layer.stamp), layer.version)
        for layer in installed_manifest(home).layers
    )
    behind = None
    if late := [layer.name for layer in layers if (layer.stamp or 0) < layer.expected]:
        behind = f"The stamp of {', '.join(late)} is behind the installed release."
    available = source.release.version if source else None
    if source and has_news(home, source.release):
        if available == install.version:
            behind = "The source has changed."
        elif version_key(available) >= version_key(install.version):
            behind = f"Release {available} is available."
        else:
            notes.append(f"The source has {available}, which is older than this home.")
    held_back = bool(source and source.newer and "ref" in source.portable)
    if source and source.newer:
        available = source.newer
        behind = f"Release {available} is available."
        if held_back:
            behind += " --ref pins this home: use --ref latest."
    if home.unfinished:
        behind = "A run was interrupted. This is the home as it will be once that run is finished."
    if awaited := sorted(path for path, entry in install.files.items() if _is_to_come(entry)):
        notes.append(
            f"Git ignores {a_few(awaited)}, so this clone has no copy yet. "
            f"Run `{home.command('upgrade')}`."
        )
    edited = tuple(edited_files(home, install))
    return FrameworkStatus(
        install.name, install.version, behind, available, layers, edited, tuple(notes), held_back
    )


def known_source(home: Home) -> tuple[Source | None, list[str]]:
    """The home's source without calling a remote, or a note on why it cannot be read."""
    try:
        return open_source(home, SourceOptions(offline=True)), []
    except MosaicError as error:
        if home.install is None:
            raise
        return None, [f"Not checked for a newer release. {error}"]


def edited_files(home: Home, install: Install) -> Iterator[Edited]:
    for path, entry in sorted(install.files.items()):
        live = classify(entry, home.read_afresh(entry.lies_at or path))
        is_shared = live == "edited" and co_holders(home, path)
        if is_shared and unedited_text(home, path, entry) == home.data(path):
            continue
        if live in _CHANGES and not _is_to_come(entry):
            yield Edited(path, entry.owner, _CHANGES[live], entry.replaced)


def _is_to_come(entry: Entry) -> bool:
    """One that the framework cannot do without counts as missing, so that a check fails."""
    return entry.is_awaited and not entry.replaced


def unedited_text(home: Home, path: str, entry: Entry) -> bytes:
    """What a file would hold without the user's edits. Other frameworks' entries are none."""
    if not co_holders(home, path):
        return (entry.base or entry.shipped).read()
    from mosaic_install.plan.merging.shared_file import SharedFile

    return SharedFile(Draft(home), path, entry).unedited()


def _unrecorded(home: Home) -> FrameworkStatus:
    from mosaic_install.plan.upgrade import Request, plan

    upgrade = plan(home, open_source(home, SourceOptions(offline=True)), Request())
    assert upgrade.install
    name, available = upgrade.install.name, upgrade.install.version
    behind = f"This home has no record yet. Release {available} is available."
    return FrameworkStatus(name, upgrade.leaving[upgrade.focus], behind, available)
