"""`framework release`: checking the versions, and copying the release into its history."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mosaic_install.authoring.framework import differing_files, source_path, tagged_releases
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File
from mosaic_install.release.manifest import MANIFEST
from mosaic_install.release.migrations import migrations
from mosaic_install.release.release import Release
from mosaic_install.release.tables import Problems, load_toml
from mosaic_install.release.versions import parse_version, version_key
from mosaic_install.sources.past import oldest_first
from mosaic_install.sources.source import Source
from mosaic_install.text.encoding import readable
from mosaic_install.text.listing import a_few

_FOLDER_KEYS = ("history", "migrations")
"""The keys of `[framework]` that a past release does without."""


class Recording(NamedTuple):
    version: str
    place: str
    previous: str | None
    files: Mapping[str, File]
    """Empty when the release is recorded already."""


def plan_recording(source: Source) -> Recording:
    release = source.release
    name = f"{release.tree.name}/{MANIFEST}"
    version, history = release.version, release.manifest.history
    if not version or not history:
        key = "`history`, a folder for past releases" if version else "`version`"
        raise MosaicError("manifest", f"{name}: [framework] lacks {key}. Add it.")
    if not parse_version(version) or version != version.strip():
        raise MosaicError(
            "manifest", f"{name}: the version {version!r} has no order. Use one such as 1.2.0."
        )
    place = os.path.normpath(os.path.join(release.tree.name, history, version))
    in_history = source.past() if os.path.lexists(os.path.dirname(place)) else []
    recorded = next((r for r in in_history if version_key(r.version) == version_key(version)), None)
    # A tag of this very version may be a pre-release, or have been made before the manifest.
    past = oldest_first([*tagged_releases(release), *in_history])
    earlier = [old for old in past if version_key(old.version) < version_key(version)]
    previous = earlier[-1] if earlier else None

    problems = Problems(name, "release")
    for problem in (
        *_unraised_layers(release, recorded or previous),
        *_stranded_migrations(release, previous),
    ):
        problems.add(problem)
    if recorded and (changed := _differences(recorded, release)):
        problems.add(
            f"{version} is recorded already with other content ({a_few(changed, 3)}), "
            "so raise the framework's version"
        )
    if not recorded and os.path.lexists(place):
        problems.add(f"{place} exists, and is not release {version}")
    used = {shipped.rule for shipped in release.files.values()}
    for rule in release.manifest.rules:
        if rule not in used and rule.owner not in ("user", "private"):
            problems.add(f"[[files]] {rule.path} installs no file")
    problems.raise_any()
    files = {} if recorded else _files(release, name)
    return Recording(version, place, previous.version if previous else None, files)


def _unraised_layers(release: Release, previous: Release | None) -> Iterator[str]:
    """A layer's stamp must tell one text from another."""
    if previous is None:
        return
    versions = {layer.name: layer.version for layer in previous.manifest.layers}
    for name, version, _ in release.manifest.layers:
        old = versions.get(name, -1)
        if version < old:
            yield f"layer {name} went down from version {old} to {version}"
        elif version == old and (changed := differing_files(previous, release, name)):
            yield (
                f"layer {name} changed since {previous.version} ({a_few(changed, 3)}) "
                f"and is still at version {old}, so raise it to {old + 1}"
            )


def _stranded_migrations(release: Release, previous: Release | None) -> Iterator[str]:
    """A new migration runs only if it is for a version that homes have not reached."""
    versions = {layer.name: layer.version for layer in previous.manifest.layers} if previous else {}
    for layer, version, since, _, _ in migrations(release):
        if version_key(since) > version_key(release.version):
            yield f"the migration {layer}/{version}.toml says release {since}, which is later"
        elif (
            previous
            and version <= versions.get(layer, -1)
            and version_key(since) > version_key(previous.version)
        ):
            yield (
                f"the migration {layer}/{version}.toml would never run, "
                f"since {previous.version} has that layer at version {versions[layer]} already"
            )


def _differences(recorded: Release, release: Release) -> list[str]:
    same = _without_folder_keys(recorded.manifest.data) == _without_folder_keys(
        release.manifest.data
    )
    return differing_files(recorded, release) + ([] if same else [MANIFEST])


def _files(release: Release, name: str) -> dict[str, File]:
    files = {}
    for path, file in release.files.items():
        mode = (0o777 if file.executable else 0o666) & (0o700 if file.closed else 0o777)
        files[source_path(release, path)] = File(file.blob.read(), mode)
    return files | {MANIFEST: File(_past_manifest(release, name), 0o666)}


def _past_manifest(release: Release, name: str) -> bytes:
    """The author's own text, comments and all, less the lines that name the two folders."""
    file = release.tree.file(MANIFEST)
    assert file
    text = readable(file.blob.read(), name)
    for key in release.manifest.data["framework"].keys() & _FOLDER_KEYS:
        value = re.escape(release.manifest.data["framework"][key])
        line = rf"""(?m)^[ \t]*(?:framework\.)?["']?{key}["']?[ \t]*=[ \t]*["']{value}["'].*\n?"""
        text = re.sub(line, "", text, count=1)
    if load_toml(text.encode(), name, "manifest") != _without_folder_keys(release.manifest.data):
        raise MosaicError(
            "manifest",
            f"{name}: `history` and `migrations` cannot be cut from the recorded copy. "
            "Give each a line of its own, under [framework].",
        )
    return text.encode()


def _without_folder_keys(data: Mapping[str, Any]) -> dict[str, Any]:
    about = {
        key: value for key, value in data.get("framework", {}).items() if key not in _FOLDER_KEYS
    }
    return {**data, "framework": about}
