"""The fixture homes that an author keeps for the matrix."""

import os
from typing import NamedTuple

from mosaic_install.authoring.framework import source_path
from mosaic_install.authoring.matrix.scratch import look
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File, is_dropping, is_inside, read_file
from mosaic_install.release.release import Release
from mosaic_install.release.tables import Problems, load_toml

DESCRIPTION = "fixture.toml"
_KEYS = {"about": str, "start": str, "remove": list, "keeps": list, "open": list}


class Fixture(NamedTuple):
    name: str
    home: str
    """The folder of files that are laid over the start."""
    expected: str
    """The file that records the home that it must end as."""
    start: str = "empty"
    remove: tuple[str, ...] = ()
    keeps: tuple[str, ...] = ()
    open: tuple[str, ...] | None = None
    """A complete home has nowhere to state its open items, so they are recorded with the rest."""

    def files(self) -> dict[str, File]:
        """With the modes that git keeps, since the rest depends on who checked it out."""
        return {
            path: file if file.link else file._replace(mode=0o755 if file.mode & 0o100 else 0o644)
            for path, file in look(self.home).items()
            if not is_dropping(path.rpartition("/")[2])
        }


def find_fixtures(release: Release, typed: str | None) -> dict[str, Fixture]:
    folder = os.path.abspath(typed or _usual_folder(release))
    if not os.path.isdir(folder):
        if typed:
            raise MosaicError("fixture", f"{folder} is not a folder. Correct --fixtures.")
        return {}
    with os.scandir(folder) as listing:
        names = sorted(e.name for e in listing if e.is_dir() and not e.name.startswith("."))
    found = {
        n: _described(folder, n) for n in names if os.path.isfile(f"{folder}/{n}/{DESCRIPTION}")
    }
    starts = {f.start for f in found.values() if os.path.isdir(f"{folder}/{f.start}")}
    holders = {start.partition("/")[0] for start in starts}
    for name in {*starts, *(name for name in names if name not in holders)} - found.keys():
        found[name] = Fixture(name, f"{folder}/{name}", f"{folder}/{name}.expected.txt")
    return dict(sorted(found.items()))


def _usual_folder(release: Release) -> str:
    """In the framework's folder, or beside it if the migrations are."""
    inside = os.path.join(release.tree.name, "fixtures")
    if any(source_path(release, path).startswith("fixtures/") for path in release.files):
        raise MosaicError(
            "fixture",
            f"The manifest installs {inside}. Leave it out with `exclude`, "
            "or name the fixture homes' folder with --fixtures.",
        )
    beside = (release.manifest.migrations or "").startswith("../") and not os.path.isdir(inside)
    return os.path.join(release.tree.name, "..", "fixtures") if beside else inside


def _described(folder: str, name: str) -> Fixture:
    place = f"{folder}/{name}/{DESCRIPTION}"
    data = load_toml(read_file(place)[0], place, "fixture")
    problems = Problems(place, "fixture")
    if problems.table(data, "the file", {}, _KEYS):
        for key in ("remove", "keeps", "open"):
            if not all(isinstance(value, str) for value in data.get(key, ())):
                problems.add(f"`{key}` must be a list of texts")
        if not is_inside(data.get("start", "empty")):
            problems.add("`start` must be a release, a folder of fixtures/, empty or current")
    problems.raise_any()
    return Fixture(
        name,
        f"{folder}/{name}/home",
        f"{folder}/{name}/expected.txt",
        data.get("start", "empty"),
        *(tuple(data.get(key, ())) for key in ("remove", "keeps", "open")),
    )
