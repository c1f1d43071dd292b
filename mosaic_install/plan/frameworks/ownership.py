"""A path has one owner. What a second framework ships there is withheld, as an open item."""

import posixpath
import re
from collections.abc import Container, Mapping

from mosaic_install.home.paths import STAMPS, is_own
from mosaic_install.home.record import Entry, Owner
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.merging.sharing import can_share, co_holders
from mosaic_install.plan.per_file.route import first_entry
from mosaic_install.release.manifest import Manifest, installed_manifest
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


def is_taken(draft: Draft, taken: Container[str], path: str, owner: Owner) -> bool:
    """Whether a path is among those `taken`, unless all who ship it can share it by key."""
    if path.lower() not in taken:
        return False
    holders = co_holders(draft, path)
    form = draft.format_of(path)
    is_open = bool(holders) and all(can_share(e.owner, form) and not e.lies_at for e in holders)
    return not (is_open and can_share(owner, form))


def without_clashes(draft: Draft, source: Source) -> tuple[Source, Release]:
    """The source without the paths that other frameworks own, and its release with only those."""
    if draft.site.state:
        source = _with_stamps_put_away(source)
    taken, release = owners(draft), source.release
    if not taken:
        return source, release._replace(files={})

    def free(each: Release) -> Release:
        files = each.files.items()
        return each._replace(
            files={p: f for p, f in files if not is_taken(draft, taken, p, f.rule.owner)}
        )

    source = _with_own_stamps(source.changed(free), draft.focus, taken)
    clashing = {p: file for p, file in release.files.items() if p not in source.release.files}
    return source, release._replace(files=clashing)


def _with_stamps_put_away(source: Source) -> Source:
    """A home with a state folder has only live files."""
    manifest = source.release.manifest
    stamps = {name: at if is_own(at) else f"{STAMPS}/{at}" for name, _, at in manifest.layers}
    return _with_stamps(source, manifest, stamps)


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
    return _with_stamps(source, manifest, stamps)


def _with_stamps(source: Source, manifest: Manifest, stamps: Mapping[str, str]) -> Source:
    release = source.release._replace(manifest=manifest.with_stamps(stamps))
    return source._replace(release=release, parts=source.parts._replace(stamps=stamps))


def withheld(clashing: Mapping[str, Shipped]) -> dict[str, Entry]:
    return {path: first_entry(path, file) for path, file in clashing.items()}
