"""The user's files that no part of the contract names: their guides, and what is left out."""

from collections.abc import Iterable, Iterator

from mosaic_install.agents.law.documents import Gathered, by_name, overrides_of
from mosaic_install.agents.law.layout import ContractLayout
from mosaic_install.agents.law.organisation import organisations
from mosaic_install.home.files import is_dropping
from mosaic_install.home.record import Install
from mosaic_install.home.view import Home
from mosaic_install.release.manifest import installed_manifest
from mosaic_install.text.formats import is_prose


def own_guides(home: Home, layout: ContractLayout) -> list[str]:
    """The guides that no framework ships.

    They lie beside the shipped ones, in the folder for the user's additions to those, or in a
    folder that the guides have moved from.
    """
    if layout.guides is None:
        return []
    install, guides = home.installed(), f"{layout.guides}/"
    folders = (guides, own_guides_folder(home, layout), *former_folders(install, layout))
    paths = guides_in(home, filter(None, folders))
    overrides = (overrides_of(home, path) for path in install.files if path.startswith(guides))
    # Through a link, one file may have a path in two of these folders.
    by_place = {home.location(path): path for path in paths}
    theirs = (path for each in organisations(home) for path in each.guides)
    for path in filter(None, (*install.files, *overrides, *theirs)):
        by_place.pop(home.location(path), None)
    return by_name(by_place.values())


def own_guides_folder(home: Home, layout: ContractLayout) -> str | None:
    return installed_manifest(home).overrides_for(f"{layout.guides}/")


def former_folders(install: Install, layout: ContractLayout) -> list[str]:
    """The folders that a migration has moved the guides from."""
    return [old for old, new in install.moved.items() if new == f"{layout.guides}/"]


def guides_in(home: Home, folders: Iterable[str]) -> Iterator[str]:
    """The Markdown and plain text in these folders, at any depth, but for what is hidden."""
    for folder in folders:
        for path in home.walk(folder.removesuffix("/")):
            if is_prose(path) and "/." not in path and not is_dropping(path.rpartition("/")[2]):
                yield path


def undelivered(home: Home, layout: ContractLayout, gathered: Gathered) -> list[str]:
    """Files in the contract's folders that reach no agent: other kinds, and those deeper."""
    entries = (entry for each in home.record.installs.values() for entry in each.files.values())
    overrides = (entry.overrides for entry in entries if entry.overrides)
    theirs = (path for each in organisations(home) for path in each.guides)
    guides = (*own_guides(home, layout), *theirs)
    delivered = (*overrides, *guides, *(d.path for d in gathered.documents))
    known = {path.lower() for path in delivered}
    return [
        path
        for part in layout.parts
        if part.folder
        for path in home.walk(part.folder)
        if path.lower() not in known and "/." not in path[len(part.folder) :]
    ]
