"""A path has one owner. What a second framework ships there is withheld, as an open item."""

from collections.abc import Mapping

from mosaic_install.home.record import Entry
from mosaic_install.home.view import Home
from mosaic_install.release.release import Release, Shipped
from mosaic_install.sources.source import Source


def owners(home: Home) -> dict[str, str]:
    """The other frameworks' names by their files' paths, in lower case, as macOS sees them."""
    return {
        place.lower(): name
        for name, install in reversed(list(home.record.installs.items()))
        if name != home.focus
        for path, entry in install.files.items()
        for place in (path, entry.lies_at)
        if place
    }


def without_clashes(home: Home, source: Source) -> tuple[Source, Release]:
    """The source without the paths that other frameworks own, and its release with only those."""
    taken, release = owners(home), source.release
    if not taken:
        return source, release._replace(files={})

    def free(each: Release) -> Release:
        return each._replace(files={p: f for p, f in each.files.items() if p.lower() not in taken})

    clashing = {path: file for path, file in release.files.items() if path.lower() in taken}
    return source.changed(free), release._replace(files=clashing)


def withheld(clashing: Mapping[str, Shipped]) -> dict[str, Entry]:
    return {
        path: Entry(file.rule.owner, file.blob, None, file.executable, file.overrides(path))
        for path, file in clashing.items()
    }
