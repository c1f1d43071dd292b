"""The manifest's `[runtimes]` table: where each harness reads instructions, and how it starts.

A table cannot name a program. The one that runs is the runtime's name, which the user typed.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from mosaic_install.agents.law.layout import runtimes_table
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_inside
from mosaic_install.home.paths import RECORD
from mosaic_install.home.view import Home
from mosaic_install.release.tables import Problems
from mosaic_install.system.folders import absolute

REWRITES = ("@", "<!--")


class Trust(NamedTuple):
    """Where a harness notes the folders that its user trusts."""

    file: str
    yes: Sequence[object]
    yes_parent: Sequence[object] = ()
    table: str = ""
    options: Sequence[str] = ()
    denied_by: Sequence[str] = ()
    variable: str = ""


class SharedServer(NamedTuple):
    """A background server in which a harness runs its sessions, from one major version on."""

    since: int
    private_option: str
    always_private: Sequence[str] = ()


class OptionRoute(NamedTuple):
    """Options that name a file."""

    options: Sequence[str]
    repeats: bool = False
    text_options: Mapping[str, str] = {}
    displaces: str = ""
    displaces_in_project: str = ""


class FolderRoute(NamedTuple):
    """An option that adds a folder to the workspace."""

    options: Sequence[str]


class FolderListRoute(NamedTuple):
    """An environment variable that lists folders, with commas between them."""

    variable: str


class VariableRoute(NamedTuple):
    """JSON in an environment variable, with a list of files at `key`."""

    variable: str
    key: str


class ProfileRoute(NamedTuple):
    """A key of the harness's TOML settings."""

    key: str
    settings: str
    options: Sequence[str]
    set_options: Sequence[str]
    project_settings: str = ""
    cwd_options: Sequence[str] = ()
    skips_settings: Sequence[str] = ()


LaunchRoute = OptionRoute | FolderRoute | FolderListRoute | VariableRoute | ProfileRoute


class Launcher(NamedTuple):
    """A runtime's `launch` table: how the contract is handed over, and when."""

    route: LaunchRoute
    args: Sequence[str] = ()
    no_session: Sequence[str] = ()
    keeps_old: Sequence[str] = ()
    defeated_by: Sequence[str] = ()


class Runtime(NamedTuple):
    """One harness. Its fields are the table's keys, which docs/reference/runtimes.md explains."""

    name: str
    folder: Sequence[str]
    file: str
    launch: Launcher | None = None
    trust: Trust | None = None
    shared_server: SharedServer | None = None
    folder_option: str = ""
    shadowed_by: Sequence[str] = ()
    skips_empty: bool = False
    falls_back_to: Sequence[str] = ()
    fallback_off: Sequence[str] = ()
    skips_file: Sequence[str] = ()
    rewrites: Sequence[str] = ()
    imports: bool = False

    def global_file(self) -> str:
        """The file that the harness reads in every project, given today's environment.

        It is in the first folder whose `$VARIABLE` is set, or else in the last.
        """
        *chosen_by_variable, usual = self.folder
        for folder in chosen_by_variable:
            variable, _, rest = folder.removeprefix("$").partition("/")
            if base := os.environ.get(variable):
                return absolute(os.path.join(base, rest, self.file))
        return absolute(f"{usual.rstrip('/')}/{self.file}")


_Keys = dict[str, type]
_ROUTES: dict[str, tuple[Callable[..., LaunchRoute], _Keys, _Keys]] = {
    "option": (
        OptionRoute,
        {"options": list},
        {"repeats": bool, "text_options": dict, "displaces": str, "displaces_in_project": str},
    ),
    "folder": (FolderRoute, {"options": list}, {}),
    "folder-list": (FolderListRoute, {"variable": str}, {}),
    "variable": (VariableRoute, {"variable": str, "key": str}, {}),
    "profile": (
        ProfileRoute,
        {"key": str, "settings": str, "options": list, "set_options": list},
        {"project_settings": str, "cwd_options": list, "skips_settings": list},
    ),
}
"""Each route's type, and its required and optional keys."""

_LAUNCHER: _Keys = {"args": list, "no_session": list, "keeps_old": list, "defeated_by": list}
_FILE_KEYS = ("displaces", "displaces_in_project", "settings", "project_settings")
_RUNTIME: _Keys = {
    "launch": dict,
    "trust": dict,
    "shared_server": dict,
    "folder_option": str,
    "skips_empty": bool,
    "imports": bool,
    **dict.fromkeys(("shadowed_by", "falls_back_to", "fallback_off"), list),
    **dict.fromkeys(("skips_file", "rewrites"), list),
}
_SERVER: tuple[_Keys, _Keys] = ({"since": int, "private_option": str}, {"always_private": list})
_TRUST = {"yes_parent": list, "table": str, "options": list, "denied_by": list, "variable": str}


def installed(home: Home) -> dict[str, Runtime]:
    table = runtimes_table(home.install) if home.install else {}
    return parse(table, f"the manifest in {home.place(RECORD)}")


def named(home: Home, name: str) -> Runtime:
    home.installed()  # raises if nothing is
    known = installed(home)
    if name not in known:
        advice = f"Use one of: {', '.join(known)}" if known else "Its manifest has no [runtimes]"
        raise MosaicError(
            "unknown-runtime", f"The framework in {home.root} has no runtime {name!r}. {advice}."
        )
    return known[name]


def parse(table: Mapping[str, Any], name: str) -> dict[str, Runtime]:
    """Check a `[runtimes]` table, and raise once with all that is wrong. `name` is its file."""
    problems = Problems(name, "manifest")
    found = {key: _runtime(problems, key, table[key]) for key in sorted(table)}
    problems.raise_any()
    return {key: runtime for key, runtime in found.items() if runtime}


def _runtime(problems: Problems, name: str, table: Any) -> Runtime | None:
    where = f"[runtimes.{name}]"
    if not re.fullmatch(r"\w[\w.-]*", name):
        problems.add(f"{where}: the name must be that of a program, without a folder")
    if not _table(problems, table, where, {"folder": list, "file": str}, _RUNTIME):
        return None
    runtime = Runtime(name, **table)._replace(launch=None, trust=None, shared_server=None)
    starts = [folder.partition("/")[0] for folder in runtime.folder]
    if starts[-1:] != ["~"] or not all(re.fullmatch(r"\$\w+", start) for start in starts[:-1]):
        problems.add(f"{where}: the last `folder` must start with ~/, and the others with $NAME")
    for folder in runtime.folder:
        if not is_inside(folder.removesuffix("/")):
            problems.add(f"{where}: the folder {folder} must be written with / and without ..")
    # Markdown only: a link must not be able to write into a file that something executes.
    for file in (runtime.file, *runtime.shadowed_by, *runtime.falls_back_to):
        if not (file.lower().endswith(".md") and is_inside(file)):
            problems.add(f"{where}: {file} must be a Markdown file, named without ..")
    if "/" in runtime.file:
        problems.add(f"{where}: `file` must be a name, without a folder")
    if not set(runtime.rewrites) <= set(REWRITES):
        problems.add(f"{where}: `rewrites` can hold only {' and '.join(REWRITES)}")
    trust = table.get("trust")
    required = {"file": str, "yes": list}
    if trust is not None and _table(problems, trust, f"{where} trust", required, _TRUST):
        runtime = runtime._replace(trust=Trust(**trust))
    server = table.get("shared_server")
    if server is not None and _table(problems, server, f"{where} shared_server", *_SERVER):
        runtime = runtime._replace(shared_server=SharedServer(**server))
    if "launch" in table:
        runtime = runtime._replace(launch=_launcher(problems, table["launch"], f"{where} launch"))
    return runtime


def _launcher(problems: Problems, table: dict[str, Any], where: str) -> Launcher | None:
    name = table.get("route")
    if not isinstance(name, str) or name not in _ROUTES:
        problems.add(f"{where}: the route must be one of {', '.join(_ROUTES)}")
        return None
    route_type, required, optional = _ROUTES[name]
    if not _table(problems, table, where, {"route": str} | required, optional | _LAUNCHER):
        return None
    for key in required:
        if not table[key]:
            problems.add(f"`{key}` in {where} is empty")
    for key in _FILE_KEYS:
        if table.get(key) and not is_inside(table[key]):
            problems.add(f"{where}: {table[key]} must be a relative path with / and without ..")
    if table.get("key") and not re.fullmatch(r"[\w-]+", table["key"], re.ASCII):
        problems.add(f"`key` in {where} must be one word")
    route = route_type(**{key: table[key] for key in required | optional if key in table})
    return Launcher(route, **{key: table[key] for key in _LAUNCHER if key in table})


def _table(
    problems: Problems,
    table: Any,
    where: str,
    required: Mapping[str, type],
    optional: Mapping[str, type],
) -> bool:
    """Like `Problems.table`, where lists hold text."""
    if not problems.table(table, where, required, optional):
        return False
    # `yes` and `yes_parent` hold values of the harness's own, which may be true or false.
    lists = {k: v for k, v in table.items() if isinstance(v, list) and not k.startswith("yes")}
    lists["text_options"] = list(table.get("text_options", {}).values())
    odd = [key for key, items in lists.items() if not all(isinstance(i, str) for i in items)]
    for key in odd:
        problems.add(f"`{key}` in {where} must hold only text")
    return not odd
