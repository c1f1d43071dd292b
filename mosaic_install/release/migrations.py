"""A release's migration steps, read from its TOML files."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_inside
from mosaic_install.release.manifest import Manifest, is_reserved, is_under
from mosaic_install.release.release import Release
from mosaic_install.release.tables import Problems, load_toml
from mosaic_install.release.versions import version_key
from mosaic_install.text.keys import KeyStep, is_key, key_parts

_FROM_TO = {"from": str, "to": str}
_KEYS: dict[str, dict[str, type]] = {
    "move": {**_FROM_TO},
    "remove": {"path": str},
    "rewrite-path": {**_FROM_TO},
    "move-section": {**_FROM_TO, "starts": str},
    "move-key": {"path": str, **_FROM_TO},
    "remove-key": {"path": str, "key": str},
    "rename-answer": {**_FROM_TO},
    "rename-clause": {**_FROM_TO},
}


class Step(NamedTuple):
    do: str
    say: str
    old: str
    """The step's `path` or, if it has none, its `from`."""
    new: str = ""
    starts: str = ""
    title: str = ""
    keys: KeyStep | None = None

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
    data: Mapping[str, Any]
    """All this as its file has it, for the record."""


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
        found.append(
            migration_of({"layer": layer, "version": int(number), **data}, name, release.manifest)
        )
    return sorted(found, key=lambda m: (list(versions).index(m.layer), m.version))


def migration_of(data: Mapping[str, Any], name: str, manifest: Manifest) -> Migration:
    """`name` is the file to blame."""
    problems = Problems(name, "migration")
    steps = tuple(_step(problems, n, table, manifest) for n, table in enumerate(data["steps"], 1))
    problems.raise_any()
    return Migration(data["layer"], data["version"], data["release"], steps, data)


def is_due(row: Mapping[str, Any], stamps: Mapping[str, int | None], version: str | None) -> bool:
    """Whether a migration, as its `data`, is yet to run. Without a stamp, `version` decides."""
    stamp = stamps.get(row["layer"])
    if stamp is None:
        return version_key(row["release"]) > version_key(version)
    return bool(row["version"] > stamp)


def moved_paths(all_migrations: Iterable[Migration]) -> dict[str, str | None]:
    """Each path that a migration moves or removes, with where it goes."""
    steps = (step for migration in all_migrations for step in migration.steps)
    return {step.old: step.new or None for step in steps if step.do in ("move", "remove")}


def key_steps(chosen: Iterable[Migration]) -> dict[str, list[KeyStep]]:
    """The steps that move or remove a key, in order, by the path that their file ends up at."""
    found: dict[str, list[KeyStep]] = {}
    for migration in sorted(chosen, key=lambda migration: version_key(migration.release)):
        for step in migration.steps:
            if step.keys:
                found.setdefault(step.old, []).append(step.keys)
            elif step.do == "move":
                found = {step.follow(path) or path: steps for path, steps in found.items()}
    return found


def _step(problems: Problems, number: int, table: Any, manifest: Manifest) -> Step:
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
    keys = ["path"] if "path" in table else [] if do.startswith("rename-") else ["from", "to"]
    table = table | {key: manifest.into + table[key] for key in keys}
    paths = [table[key] for key in keys]
    for path in paths:
        if (
            not is_inside(path.removesuffix("/"))
            or is_reserved(path)
            or is_under(path, manifest.private)
        ):
            problems.add(f"{where} may not touch {path}")
    if len({path.endswith("/") for path in paths}) > 1:
        problems.add(f"`from` and `to` in {where} must both end in / or neither")
    if do.endswith("-key"):
        return Step(do, table["say"], paths[0], keys=_key_step(problems, where, table))
    old = table.get("from") or table.get("path", "")
    return Step(do, table["say"], old, *(table.get(key, "") for key in ("to", "starts", "title")))


def _key_step(problems: Problems, where: str, table: dict[str, str]) -> KeyStep:
    if table["path"].endswith("/"):
        problems.add(f"`path` in {where} must name a file")
    for name in ("key", "from", "to"):
        if table.get(name, "").strip() and not is_key(table[name]):
            problems.add(f'`{name}` in {where} must be a dotted key, such as a.b or a."b.c"')
    step = KeyStep(table.get("key") or table.get("from", ""), table.get("to", ""))
    if step.new and key_parts(step.old) == key_parts(step.new):
        problems.add(f"`from` and `to` in {where} are the same key")
    return step
