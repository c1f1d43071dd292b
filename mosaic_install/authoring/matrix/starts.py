"""The homes that the matrix starts from: each release as it was installed, and each fixture."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mosaic_install.authoring.framework import differing_files
from mosaic_install.authoring.matrix.commands import Api
from mosaic_install.authoring.matrix.fixtures import Fixture
from mosaic_install.authoring.matrix.scratch import Files, lay, look
from mosaic_install.authoring.matrix.trial import run_command
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File
from mosaic_install.release.manifest import is_reserved, is_under
from mosaic_install.release.release import Release
from mosaic_install.sources.source import Source


class Start(NamedTuple):
    name: str
    files: Files
    fixture: Fixture | None = None


def starts(api: Api, source: Source, fixtures: Mapping[str, Fixture], root: str) -> Iterator[Start]:
    current, legacy = source.release, source.release.manifest.legacy
    known: dict[str, Files] = {"empty": {}}
    # Between two releases the folder may have changed, and its version not yet.
    releases = {
        past.version: past
        for past in source.past()
        if past.version != current.version or differing_files(past, current)
    }
    releases[None if current.version in releases else current.version] = current
    for number, release in releases.items():
        version = number or "current"
        files = _installed(api, source, release, root)
        if legacy and version in legacy.versions:
            stamps = {layer.stamp for layer in release.manifest.layers}
            files = {path: file for path, file in _unrecorded(files).items() if path not in stamps}
            if version != legacy.unstamped:
                files[legacy.stamp] = File(f"{version}\n".encode(), 0o644)
            yield Start(f"release {version}, legacy", files)
        else:
            yield Start(f"release {version}", files)
            yield Start(f"release {version}, no record", _unrecorded(files))
        known[version] = known["current"] = files
    for fixture in fixtures.values():
        yield Start(fixture.name, _built(fixture, fixtures, known), fixture)


def _installed(api: Api, source: Source, release: Release, root: str) -> dict[str, File]:
    lay(root, {})
    run_command(api(root, source._replace(release=release, past=list)), "init", release)
    return look(root)


def _unrecorded(files: Files) -> dict[str, File]:
    return {path: file for path, file in files.items() if not is_reserved(path)}


def _built(fixture: Fixture, fixtures: Mapping[str, Fixture], known: Mapping[str, Files]) -> Files:
    chain = [fixture]
    while chain[-1].start not in known:
        below = fixtures.get(chain[-1].start)
        if below is None or below in chain:
            raise MosaicError(
                "fixture",
                f"The fixture {chain[-1].name} starts from {chain[-1].start}, which "
                f"{'leads in a loop' if below else 'is unknown'}. "
                f"Start from another fixture or one of: {', '.join(known)}.",
            )
        chain.append(below)
    files = known[chain[-1].start]
    for each in reversed(chain):
        files = {
            p: file for p, file in files.items() if not is_under(p, each.remove)
        } | each.files()
    return files
