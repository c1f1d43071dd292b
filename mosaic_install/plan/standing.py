"""Where a home stands before an upgrade, whether its record says so or adoption found out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mosaic_install.home.files import Blob
from mosaic_install.home.record import Entry
from mosaic_install.home.view import Home
from mosaic_install.release.manifest import installed_manifest


class Standing(NamedTuple):
    """The dictionaries are planning's own: migrations and renames work on them."""

    version: str | None
    layers: Mapping[str, int]
    """Each layer's version, for where the home has no stamp."""
    files: dict[str, Entry]
    """By the path that each file is headed for. `Entry.at` says where it is until then."""
    answers: dict[str, str]
    leftovers: dict[str, str]
    superseded: dict[str, str]
    """Old paths whose file already has a successor at its new path."""
    doubts: Mapping[str, Sequence[Blob]] = {}
    """For a file held as unknown-base, by its path in the home: each text it may descend from."""

    def rename(self, old: str, new: str) -> None:
        entry = self.files.pop(old)
        origin = entry.at or old
        self.files[new] = entry._replace(at=None if origin == new else origin)


def recorded(home: Home) -> Standing:
    install = home.installed()
    layers = {layer.name: layer.version for layer in installed_manifest(home).layers}
    return Standing(
        install.version,
        layers,
        dict(install.files),
        dict(install.answers),
        dict(install.leftovers),
        {},
    )


def nothing() -> Standing:
    return Standing(None, {}, {}, {}, {}, {})
