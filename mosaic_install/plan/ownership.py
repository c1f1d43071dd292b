"""A path has one owner. What a second framework ships there is withheld, as an open item."""

import posixpath
import re
from collections.abc import Container, Mapping

from mosaic_install.home.record import Entry
from mosaic_install.home.view import Home
from mosaic_install.release.manifest import installed_manifest
from mosaic_install.release.release import Release, Shipped
from mosaic_install.sources.source import Source


def owners(home: Home) -> dict[str, str]:
    """The other frameworks' names by the paths that they own, in lower case, as macOS sees them."""
    found: dict[str, str] = {}
    for name, install in reversed(list(home.record.installs.items())):
        if name == home.focus:
            continue
        with home.focused(name):
            stamps = [layer.stamp for layer in installed_manifest(home).layers]
        moving = (entry.lies_at for entry in install.files.values() if entry.lies_at)
        found |= {path.lower(): name for path in (*install.files, *moving, *stamps)}
    return found


def without_clashes(home: Home, source: Source) -> tuple[Source, Release]:
    """The source without the paths that other frameworks own, and its release with only those."""
    taken, release = owners(home), source.release
    if not taken:
        return source, release._replace(files={})

    def free(each: Release) -> Release:
        return each._replace(files={p: f for p, f in each.files.items() if p.lower() not in taken})

    clashing = {path: file for path, file in release.files.items() if path.lower() in taken}
    source = _with_own_stamps(source.changed(free), home.focus, taken)
    return source, release._replace(files=clashing)


def _with_own_stamps(source: Source, name: str, taken: Container[str]) -> Source:
    """A stamp whose path is another framework's gets this one's name in front of its own."""
    manifest, stamps = source.release.manifest, dict(source.parts.stamps)
    prefix = re.sub(r"\W+", "-", name)
    for layer, _, stamp in manifest.layers:
        while stamp.lower() in taken:
            folder, file = posixpath.split(stamp)
            stamp = stamps[layer] = posixpath.join(folder, f"{prefix}.{file}")
    if manifest.legacy and manifest.legacy.stamp.lower() in taken:
        manifest = manifest._replace(legacy=None)
    release = source.release._replace(manifest=manifest.with_stamps(stamps))
    return source._replace(release=release, parts=source.parts._replace(stamps=stamps))


def withheld(clashing: Mapping[str, Shipped]) -> dict[str, Entry]:
    return {
        path: Entry(file.rule.owner, file.blob, None, file.executable, file.overrides(path))
        for path, file in clashing.items()
    }
