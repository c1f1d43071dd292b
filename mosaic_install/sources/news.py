"""Whether a home's source offers something other than what is installed."""

from mosaic_install.home.codec.shared import shared_manifest
from mosaic_install.home.unknown import UNKNOWN_TEXT
from mosaic_install.home.view import Home
from mosaic_install.release.release import Release
from mosaic_install.release.templates import as_installed


def has_news(home: Home, release: Release) -> bool:
    install = home.installed()
    if release.version != install.version:
        return True
    if shared_manifest(release.manifest.data) != shared_manifest(install.manifest):
        return True
    offered = as_installed(release, install.answers, home.root)
    entries = {**install.files, **install.withheld}
    return offered.keys() != entries.keys() or any(
        (entries[path].shipped, entries[path].executable, entries[path].closed)
        != (new.blob, new.executable, new.closed)
        for path, new in offered.items()
        if entries[path].shipped != UNKNOWN_TEXT  # a clone was not given it
    )
