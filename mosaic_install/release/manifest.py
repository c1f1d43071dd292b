"""The manifest, `mosaic.toml`: what a release installs and who owns it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mosaic_install.home.files import is_inside
from mosaic_install.home.paths import RECORD, is_own
from mosaic_install.home.record import OWNERS, REPLACED, Owner
from mosaic_install.home.view import Home
from mosaic_install.release.access import Access, access_in, problems_of
from mosaic_install.release.tables import Problems
from mosaic_install.text.formats import FORMATS, Format, format_of

MANIFEST = "mosaic.toml"


class Layer(NamedTuple):
    name: str
    version: int
    stamp: str


class Rule(NamedTuple):
    """One `[[files]]` table. A folder's paths end in a slash, and the top folder is ""."""

    path: str
    source: str
    owner: Owner
    layer: str | None
    overrides: str | None
    template: bool
    exclude: tuple[str, ...]
    format: str | None = None
    """How its files are read and merged, where their names do not show it."""
    access: Access = Access()

    @property
    def is_folder(self) -> bool:
        return _is_folder(self.path)

    def under(self, into: str) -> "Rule":
        return self._replace(
            path=into + self.path, overrides=self.overrides and into + self.overrides
        )


class Question(NamedTuple):
    key: str
    prompt: str | None = None
    default: str | None = None
    detect: str | None = None
    secret: bool = False
    """Its answer is never shown or committed, and a file that holds it is private."""


class Legacy(NamedTuple):
    stamp: str
    unstamped: str
    versions: Mapping[str, Mapping[str, int]]
    defaults: str | None = None
    leftovers: Sequence[str] = ()
    """Patterns for the files of the old layout that nothing reads any more."""


class Manifest(NamedTuple):
    name: str | None
    version: str | None
    migrations: str | None
    history: str | None
    layers: tuple[Layer, ...]
    rules_by_path: Mapping[str, Rule]
    questions: tuple[Question, ...]
    replace: Mapping[str, str]
    legacy: Legacy | None
    data: Mapping[str, Any]
    """The file as written. The tables for agents are read by the code that uses them."""
    into: str = ""
    """The folder of the home that its paths have been put under."""

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(self.rules_by_path.values())

    @property
    def private(self) -> tuple[str, ...]:
        return tuple(rule.path for rule in self.rules if rule.owner == "private")

    @property
    def secrets(self) -> frozenset[str]:
        """The keys of the secret questions."""
        return frozenset(question.key for question in self.questions if question.secret)

    def under(self, into: str) -> "Manifest":
        """With each of its paths in the home put under a folder."""
        legacy = self.legacy and self.legacy._replace(
            stamp=into + self.legacy.stamp,
            defaults=self.legacy.defaults and into + self.legacy.defaults,
        )
        layers = tuple(layer._replace(stamp=into + layer.stamp) for layer in self.layers)
        rules = {into + rule.path: rule.under(into) for rule in self.rules}
        return self._replace(layers=layers, rules_by_path=rules, legacy=legacy, into=into)

    def with_stamps(self, stamps: Mapping[str, str]) -> "Manifest":
        """With these layers' stamps at other paths."""
        layers = (
            layer._replace(stamp=stamps.get(layer.name, layer.stamp)) for layer in self.layers
        )
        return self._replace(layers=tuple(layers))

    def format_of(self, path: str) -> Format:
        """The format of a file in the home."""
        rule = self.rule_for(path)
        return format_of(path, rule.format if rule else None)

    def overrides_for(self, path: str) -> str | None:
        """Where the user's text for a file or folder goes, whether or not that is shipped."""
        rule = self.rule_for(path)
        return rule.overrides + path[len(rule.path) :] if rule and rule.overrides else None

    def rule_for(self, path: str) -> Rule | None:
        """The rule with the longest matching path decides."""
        while path and path not in self.rules_by_path:
            folder, slash, _ = path.removesuffix("/").rpartition("/")
            path = folder + slash
        return self.rules_by_path.get(path)


_TOP = {"framework": dict, "layers": list, "files": list, "questions": list, "replace": dict}
_TOP |= {"legacy": dict, "contract": dict, "runtimes": dict, "lint": dict}
_RULE = {
    "source": str,
    "owner": str,
    "layer": str,
    "overrides": str,
    "template": bool,
    "exclude": list,
    "format": str,
    "mode": object,
    "user": str,
    "group": str,
}
_QUESTION = {"prompt": str, "default": str, "detect": str, "secret": bool}


def parse(data: Mapping[str, Any], file_name: str) -> Manifest:
    """Check a manifest. An empty one makes the whole source a layer of seeded files."""
    problems = Problems(file_name, "manifest")
    problems.table(data, "the file", {}, _TOP)
    problems.raise_any()
    about = data.get("framework", {})
    texts = dict.fromkeys(("name", "version", "migrations", "history"), str)
    if problems.table(about, "[framework]", {}, texts):
        for key in {"migrations", "history"} & about.keys():
            folder = about[key].removeprefix("../" if key == "migrations" else "")
            _check_path(problems, folder, f"`{key}`")
    layers = tuple(
        Layer(table["name"], table["version"], table.get("stamp", f"{table['name']}.version"))
        for table in data.get("layers", ())
        if problems.table(table, "[[layers]]", {"name": str, "version": int}, {"stamp": str})
    )
    rules = tuple(
        _rule(problems, table, layers)
        for table in data.get("files", [{"path": "./"}])
        if problems.table(table, "[[files]]", {"path": str}, _RULE)
    )
    questions = tuple(
        Question(**table)
        for table in data.get("questions", ())
        if problems.table(table, "[[questions]]", {"key": str}, _QUESTION)
    )
    replace = data.get("replace", {})
    problems.table(replace, "[replace]", {}, {text: str for text in replace if text})
    legacy = _legacy(problems, data["legacy"], layers) if "legacy" in data else None
    name, version, migrations, history = map(about.get, texts)
    by_path = {rule.path: rule for rule in rules}
    manifest = Manifest(
        name, version, migrations, history, layers, by_path, questions, replace, legacy, data
    )
    _check_whole(problems, manifest, rules)
    problems.raise_any()
    return manifest


def installed_manifest(home: Home) -> Manifest:
    """The installed release's manifest, from the home's record."""
    parts = home.installed().parts
    return recorded_manifest(home).under(parts.into).with_stamps(parts.stamps)


def recorded_manifest(home: Home) -> Manifest:
    """The same as its author wrote it, wherever the user has put its files."""
    return parse(home.installed().manifest, f"the manifest in {home.place(RECORD)}")


def is_reserved(path: str) -> bool:
    """Whether a path belongs to git or to mosaic, on a volume that folds case too."""
    folded = path.lower()
    if not folded.startswith(".") and "/." not in folded:
        return False
    parts = [part.rstrip(". ") for part in folded.split("/")]
    return ".git" in parts or is_own("/".join(parts))


def _is_folder(path: str) -> bool:
    return path == "" or path.endswith("/")


def _rule(problems: Problems, table: dict[str, Any], layers: tuple[Layer, ...]) -> Rule:
    where = f"[[files]] {table['path']}"
    path = table["path"].removeprefix("./")
    source = table.get("source", table["path"]).removeprefix("./")
    overrides, owner = table.get("overrides"), table.get("owner", "seeded")
    layer = table.get("layer", layers[0].name if layers else None)
    for place in dict.fromkeys(filter(None, (path, source))):
        _check_path(problems, place, where, in_home=place == path)
    if owner not in OWNERS:
        problems.add(f"{where}: the owner must be one of {', '.join(OWNERS)}")
    if layer and layer not in (known.name for known in layers):
        problems.add(f"{where}: there is no layer {layer}")
    if overrides is not None:
        _check_path(problems, overrides, where, in_home=True)
        if owner not in REPLACED:
            problems.add(f"{where}: only framework and generated files have `overrides`")
    if len({_is_folder(place) for place in (path, source, overrides or path)}) > 1:
        problems.add(f"{where}: path, source and overrides must all end in / or none of them")
    declared = table.get("format")
    if declared is not None and declared not in FORMATS:
        problems.add(f"{where}: the format must be one of {', '.join(FORMATS)}")
    for problem in problems_of(table):
        problems.add(f"{where}: {problem}")
    exclude = tuple(map(str, table.get("exclude", ())))
    template = table.get("template", owner in ("generated", "user"))
    return Rule(
        path, source, owner, layer, overrides, template, exclude, declared, access_in(table)
    )


def _legacy(problems: Problems, table: Any, layers: tuple[Layer, ...]) -> Legacy | None:
    required = {"stamp": str, "unstamped": str, "versions": dict}
    if not problems.table(table, "[legacy]", required, {"defaults": str, "leftovers": list}):
        return None
    legacy = Legacy(**table)
    if not all(isinstance(pattern, str) and pattern for pattern in legacy.leftovers):
        problems.add("`leftovers` in [legacy] must be a list of paths")
        return None
    for path in filter(None, (legacy.stamp, legacy.defaults, *legacy.leftovers)):
        _check_path(problems, path, "[legacy]", in_home=True)
    for version, stamps in legacy.versions.items():
        problems.table(
            stamps, f"[legacy.versions] {version}", {}, {layer.name: int for layer in layers}
        )
    if legacy.unstamped not in legacy.versions:
        problems.add(f"[legacy.versions] lacks {legacy.unstamped}")
    return legacy


def _check_path(problems: Problems, path: str, where: str, in_home: bool = False) -> None:
    if not is_inside(path.removesuffix("/")):
        problems.add(f"{where}: {path} must be a relative path with / and without ..")
    elif in_home and is_reserved(path):
        problems.add(f"{where}: {path} belongs to git or to mosaic")


def _check_whole(problems: Problems, manifest: Manifest, rules: Sequence[Rule]) -> None:
    """`rules` are as written, where a path may come twice."""
    stamps = [layer.stamp for layer in manifest.layers]
    for layer in manifest.layers:
        _check_path(problems, layer.stamp, f"layer {layer.name}", in_home=True)
        if layer.version < 0:
            problems.add(f"layer {layer.name} has a version below 0")
    for question in manifest.questions:
        if not (question.key.isidentifier() and question.key.isascii()) or question.key == "home":
            problems.add(f"`{question.key}` cannot be a question's key")
    names = {
        "layer": [layer.name for layer in manifest.layers],
        "path": stamps + [rule.path for rule in rules],
        "question": [question.key for question in manifest.questions],
    }
    for noun, values in names.items():
        for value, times in Counter(values).items():
            if times > 1:
                problems.add(f"the {noun} {value} is given twice")
    claims = [rule.path for rule in rules if rule.owner != "private"]
    claims += stamps + [rule.overrides for rule in rules if rule.overrides]
    private = manifest.private
    for path in claims:
        if is_under(path, private):
            problems.add(f"{path} is inside a private path")
    try:
        json.dumps(manifest.data, allow_nan=False)
    except (TypeError, ValueError):
        problems.add("dates, times and nan must be written as text")


def is_under(path: str, places: tuple[str, ...]) -> bool:
    """Whether a path is one of these files or in one of these folders, letter case aside."""
    folded = path.lower().removesuffix("/") + "/"
    return any(folded.startswith(place.lower().removesuffix("/") + "/") for place in places)
