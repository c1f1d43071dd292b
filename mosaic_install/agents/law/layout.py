"""The manifest's `[contract]` table: which files make up the contract, and with what authority."""

from typing import Any, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_dropping, is_inside
from mosaic_install.home.paths import RECORD
from mosaic_install.home.record import Install
from mosaic_install.home.view import Home
from mosaic_install.release.tables import Problems

ORGANISATION = "organisation"
LAW = ("constitution", "standards")
AUTHORITIES = (*LAW, ORGANISATION, "operator", "persona", "runtime")
"""From highest to lowest."""
TIERS = ("project", "user", "shipped")
"""Where reasoning frameworks are looked for, in order."""


class ContractPart(NamedTuple):
    path: str
    """A file, `FOLDER/*.md`, or for the runtime's notes `FOLDER/*/FILE`."""
    authority: str

    @property
    def folder(self) -> str | None:
        """The folder, if this part is every Markdown file in one."""
        return self.path.removesuffix("/*.md") if self.path.endswith("/*.md") else None

    @property
    def per_runtime(self) -> bool:
        return "/*/" in self.path

    def path_for(self, runtime: str) -> str:
        return self.path.replace("/*/", f"/{runtime}/")

    def covers(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return path == self.path or (folder == self.folder and matches_star_md(name))


class ContractLayout(NamedTuple):
    """Folders have no slash at their end."""

    parts: tuple[ContractPart, ...]
    guides: str | None
    rules: str | None
    reasoning: dict[str, str]
    """The folder of each tier, in the order of `TIERS`."""

    def has_own_frameworks(self, home: Home) -> bool:
        return "user" in self.reasoning and bool(home.names(self.reasoning["user"]))


def matches_star_md(name: str) -> bool:
    """Whether a file is one of those that a part `FOLDER/*.md` names."""
    return name.lower().endswith(".md") and not is_dropping(name)


def parse(table: Any, name: str) -> ContractLayout:
    """Check a `[contract]` table, and raise once with all that is wrong. `name` is its file."""
    problems = Problems(name, "manifest")
    optional = {"guides": str, "rules": str, "reasoning": dict}
    if problems.table(table, "[contract]", {"parts": list}, optional):
        tiers = dict.fromkeys(TIERS, str)
        problems.table(table.get("reasoning", {}), "[contract] reasoning", {}, tiers)
        for part in table["parts"]:
            problems.table(
                part, "a part of [contract]", dict.fromkeys(ContractPart._fields, str), {}
            )
    problems.raise_any()
    folders = table.get("reasoning", {})
    layout = ContractLayout(
        tuple(ContractPart(**part) for part in table["parts"]),
        table["guides"].removesuffix("/") if "guides" in table else None,
        table.get("rules"),
        {tier: folders[tier].removesuffix("/") for tier in TIERS if tier in folders},
    )
    _check(problems, layout)
    problems.raise_any()
    return layout


def has_contract(home: Home) -> bool:
    return home.install is not None and "contract" in home.install.manifest


def layout_of(home: Home) -> ContractLayout:
    """The layout of the framework in focus, less what it gives as an organisation."""
    install = home.installed()
    layout = declared_layout(home, install)
    if install.is_organisation:
        return layout._replace(parts=(), guides=None)
    return layout._replace(parts=tuple(p for p in layout.parts if p.authority != ORGANISATION))


def declared_layout(home: Home, install: Install) -> ContractLayout:
    table = install.manifest.get("contract")
    if table is None:
        raise MosaicError(
            "no-contract",
            f"The framework in {home.root} declares no contract. Its author can add a [contract] "
            "table to its manifest.",
        )
    whose = f" of {install.name}" if len(home.record.installs) > 1 else ""
    return parse(table, f"the manifest{whose} in {home.place(RECORD)}")


def runtimes_table(install: Install) -> dict[str, Any]:
    """An organisation with no framework under it reaches the harnesses as the bundled one does."""
    manifest = install.manifest
    if install.is_organisation and "runtimes" not in manifest:
        from mosaic_install.sources.finding import bundled_manifest

        manifest = bundled_manifest()
    table: dict[str, Any] = manifest.get("runtimes", {})
    return table


def _check(problems: Problems, layout: ContractLayout) -> None:
    paths = [part.path for part in layout.parts]
    if not paths:
        problems.add("[contract] has no parts")
    for path in (*paths, layout.guides, layout.rules, *layout.reasoning.values()):
        if path is not None and not is_inside(path):
            problems.add(f"[contract]: {path} must be a relative path with / and without ..")
    for index, part in enumerate(layout.parts):
        where = f"[contract] {part.path}"
        if part.authority not in AUTHORITIES:
            problems.add(f"{where}: the authority must be one of {', '.join(AUTHORITIES)}")
        stars = 1 if part.per_runtime or part.folder is not None else 0
        if part.path.count("*") != stars:
            problems.add(f"{where}: write a file, FOLDER/*.md or FOLDER/*/FILE")
        elif part.per_runtime and part.authority != "runtime":
            problems.add(f"{where}: only a runtime's notes can be FOLDER/*/FILE")
        if part.path in paths[:index]:
            problems.add(f"{where} is given twice")
