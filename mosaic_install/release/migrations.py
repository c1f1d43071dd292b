"""A release's migration steps, read from its TOML files."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_inside
from mosaic_install.release.manifest import is_reserved, is_under
from mosaic_install.release.release import Release
from mosaic_install.release.tables import Problems, load_toml

_FROM_TO = {"from": str, "to": str}
_KEYS: dict[str, dict[str, type]] = {
    "move": {**_FROM_TO},
    "remove": {"path": str},
    "rewrite-path": {**_FROM_TO},
    "move-section": {**_FROM_TO, "starts": str},
    "rename-answer": {**_FROM_TO},
    "rename-clause": {**_FROM_TO},
}


class Step(NamedTuple):
    do: str
    say: str
    old: str
    """The step's `from`, or its `path`."""
    new: str = ""
    starts: str = ""
    title: str = ""

    def follow(self, path: str) -> str | None:
        """What this step makes of a path, or None if it is about another."""
        return moved_path(path, self.old, self.new)


def moved_path(path: str, old: str, new: str) -> str | None:
    """A path once the file or folder `old` is at `new`, or None if it lies elsewhere."""
    if old.endswith("/"):
        return new + path[len(old) :] if path.startswith(old) else None
    return new if path == old else None


class Migration(NamedTuple):
    """The steps that raise a layer to a version."""

    layer: str
    version: int
    release: str
    steps: tuple[Step, ...]


def migrations(release: Release) -> list[Migration]:
    """All of a release's migrations, in the manifest's order of layers and then by version."""
    if release.manifest.migrations is None:
        return []
    tree = release.tree.subtree(release.manifest.migrations.rstrip("/"))
    files = tree.files(
        "", lambda name: name[0] == "." or "/." in name or not name.endswith(("/", ".toml"))
    )
    versions = {layer.name: layer.version for layer in release.manifest.layers}
    if files is None:
        raise MosaicError(
            "migration",
            f"{tree.name}: the manifest's `migrations` folder is missing. "
            "Add it, with a .gitkeep file if it is empty.",
        )
    found = []
    for path, file in files.items():
        name = f"{tree.name}/{path}"
        problems = Problems(name, "migration")
        layer, _, number = path.removesuffix(".toml").partition("/")
        if not (number.isdecimal() and int(number) <= versions.get(layer, -1)):
            problems.add("its name must be LAYER/N.toml, for a version that the layer has reached")
        data = load_toml(file.blob.read(), name, "migration")
        problems.table(data, "the file", {"release": str, "steps": list}, {})
        problems.raise_any()
        steps = tuple(
            _step(problems, n, table, release) for n, table in enumerate(data["steps"], 1)
        )
        problems.raise_any()
        found.append(Migration(layer, int(number), data["release"], steps))
    return sorted(found, key=lambda m: (list(versions).index(m.layer), m.version))


def moved_paths(all_migrations: Iterable[Migration]) -> dict[str, str | None]:
    """Each path that a migration moves or removes, with where it goes."""
    steps = (step for migration in all_migrations for step in migration.steps)
    return {step.old: step.new or None for step in steps if step.do in ("move", "remove")}


def _step(problems: Problems, number: int, table: Any, release: Release) -> Step:
    where = f"step {number}"
    do = str(table.get("do")) if isinstance(table, dict) else ""
    if do not in _KEYS:
        problems.add(f"`do` in {where} must be one of {', '.join(_KEYS)}")
        return Step(do, "", "")
    optional = {"title": str} if do == "move-section" else {}
    if not problems.table(table, where, {"do": str, "say": str, **_KEYS[do]}, optional):
        return Step(do, "", "")
    for key in _KEYS[do]:
        if not table[key].strip():
            problems.add(f"`{key}` in {where} is empty")
    keys = [] if do.startswith("rename-") else [k for k in ("from", "path", "to") if k in table]
    table = table | {key: release.manifest.into + table[key] for key in keys}
    paths = [table[key] for key in keys]
    for path in paths:
        if (
            not is_inside(path.removesuffix("/"))
            or is_reserved(path)
            or is_under(path, release.manifest.private)
        ):
            problems.add(f"{where} may not touch {path}")
    if len({path.endswith("/") for path in paths}) > 1:
        problems.add(f"`from` and `to` in {where} must both end in / or neither")
    old = table.get("from") or table.get("path", "")
    return Step(do, table["say"], old, *(table.get(key, "") for key in ("to", "starts", "title")))
