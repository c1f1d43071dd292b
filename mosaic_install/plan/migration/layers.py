"""Each layer's stamp, and the migrations that it calls for."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from mosaic_install.home.paths import OWN_FOLDER
from mosaic_install.home.record import Level
from mosaic_install.home.stamps import read_stamp
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import FileReport, LayerReport
from mosaic_install.plan.standing import Standing
from mosaic_install.release.manifest import Manifest, installed_manifest
from mosaic_install.release.migrations import Migration, is_due, migration_of
from mosaic_install.release.release import Release
from mosaic_install.release.versions import is_older, version_key

Stamps = Mapping[str, int | None]


def read_stamps(home: Home, manifest: Manifest, standing: Standing) -> Stamps:
    found = {layer.name: read_stamp(home, layer.stamp) for layer in manifest.layers}
    return {name: standing.layers.get(name) if n is None else n for name, n in found.items()}


def pending(
    migrations: Sequence[Migration], stamps: Stamps, version: str | None
) -> list[Migration]:
    """The migrations still to run, in order."""
    due = (migration for migration in migrations if is_due(migration.data, stamps, version))
    return sorted(due, key=lambda migration: version_key(migration.release))


def to_record(
    home: Home, manifest: Manifest, known: Sequence[Migration]
) -> tuple[Mapping[str, Any], ...] | None:
    """A record that lacks them gains them with the next release, so that a no-op stays one."""
    if home.install and home.install.migrations is None and home.install.manifest == manifest.data:
        return None
    return tuple(each.data for each in known)


def taken_back(
    home: Home, release: Release, level: Level, paths: Collection[str]
) -> list[Migration]:
    """What takes the files at these paths back from a level, if the release is older than that."""
    install = home.install
    if not (install and install.own_name == release.manifest.name):
        return []
    if is_way_back_unknown(release, level):
        from mosaic_install.plan.migration.going_back import reversal_of_moves

        return [reversal_of_moves(install, release)]
    versions = {layer.name: layer.version for layer in release.manifest.layers}

    def is_later(layer: str, version: int, first_release: str) -> bool:
        if layer in versions:
            return versions[layer] < version <= (level.layers.get(layer) or 0)
        return is_older(release.version, first_release)

    recorded = level.migrations or ()
    rows = [r for r in recorded if is_later(r["layer"], r["version"], r["release"])]
    if not rows:
        return []
    from mosaic_install.plan.migration.going_back import reversal

    rows.sort(key=lambda row: version_key(row["release"]))
    return reversal(from_record(home, rows, release.manifest), release, paths)


def from_record(
    home: Home, rows: Iterable[Mapping[str, Any]], manifest: Manifest
) -> list[Migration]:
    where = f"a migration recorded in {home.place(OWN_FOLDER)}"
    return [migration_of(row, where, manifest) for row in rows]


def is_way_back_unknown(release: Release, level: Level) -> bool:
    """Whether a downgrade passes a layer's version, and no record says what its steps were."""
    if level.migrations is not None:
        return False
    versions = {layer.name: layer.version for layer in release.manifest.layers}
    if level.layers.keys() - versions.keys() and is_older(release.version, level.version):
        return True
    return any((level.layers.get(name) or 0) > version for name, version in versions.items())


def write_stamps(
    draft: Draft, manifest: Manifest, stamps: Stamps, ran: Sequence[Migration]
) -> None:
    for name, version, path in manifest.layers:
        written = read_stamp(draft, path)
        if written != version:
            draft.waive(path)
            draft.write(path, b"%d\n" % version)
        if written != version or stamps[name] != version:
            old = None if stamps[name] is None else str(stamps[name])
            said = tuple(step.say for each in ran if each.layer == name for step in each.steps)
            draft.layers.append(LayerReport(name, old, str(version), said))
    if draft.home.install:
        obsolete = {layer.stamp for layer in installed_manifest(draft.home).layers}
    else:
        obsolete = {manifest.legacy.stamp} if manifest.legacy else set()
    for path in sorted(obsolete - {layer.stamp for layer in manifest.layers}):
        if read_stamp(draft, path) is not None:
            draft.waive(path)
            draft.remove(path)
            draft.report(FileReport(path, "framework", "remove", "The layers' stamps replace it."))
