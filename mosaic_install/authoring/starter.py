"""`framework new`: a first manifest for a folder of files."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mosaic_install.authoring import organisation
from mosaic_install.authoring.framework import existing_folder
from mosaic_install.authoring.saving import save_file
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_dropping, is_inside
from mosaic_install.release.manifest import MANIFEST, is_reserved, parse
from mosaic_install.release.release import load
from mosaic_install.release.tables import load_toml
from mosaic_install.release.tree import FolderTree, refuse_unusable

_REPOSITORY_FILES = (
    r"(readme|licen[cs]e|changelog|contributing|code_of_conduct)([.-].*)?"
    r"|(tests?|fixtures|node_modules|__pycache__|\.?venv)/"
    r"|\.(git(hub|lab)?|hg|svn|idea|vscode|tox|husky|circleci|devcontainer|\w*cache)/"
    r"|\.(ssh|gnupg|aws|kube|docker)/|\.[^/]*"
)
"""What belongs to a repository and not to a home. Hidden files often hold settings or secrets."""

_OPENING = """\
[framework]
name = {name}
version = {version}
history = {history}
migrations = {migrations}

# Raise a layer's version in each release that changes its files.
[[layers]]
name = {layer}
version = 1

# What is not listed is not installed. The owner says what an upgrade does:
#   seeded     merges your changes with the user's
#   framework  replaces the file, and lifts the user's text into `overrides`
#   generated  the same, for a template filled in from [[questions]]
#   user       nothing: the file is written once
#   private    nothing: the path is never read
"""

_CONTRACT = """
# Agents get the parts in full, after the standards, and read a guide when it applies.
[contract]
parts = [
{parts}]
guides = {guides}
"""


class Starter(NamedTuple):
    folder: str
    manifest: str
    installs: list[str]
    left_out: list[str]
    history: str
    migrations: str
    """The new folders, for past releases and for migrations."""


def plan_starter(typed: str, name: str | None, version: str, is_organisation: bool) -> Starter:
    folder = existing_folder(typed)
    place = os.path.join(folder, MANIFEST)
    if os.path.lexists(place):
        raise MosaicError("exists", f"{place} exists already. Edit it, or move it away first.")
    if os.path.realpath(folder) == os.path.realpath(os.path.expanduser("~")):
        raise MosaicError(
            "source", f"{folder} is your own top folder. Name the framework's folder."
        )
    with os.scandir(folder) as listing:
        paths = sorted(
            f"{e.name}/" if e.is_dir() else e.name for e in listing if not is_dropping(e.name)
        )
    history, migrations = (_free_name(folder, wanted) for wanted in ("history", "migrations"))
    paths = [p for p in paths if not is_reserved(p) and p[:-1] not in (history, migrations)]
    installs = [path for path in paths if _belongs_in_a_home(folder, path)]
    if not installs:
        raise MosaicError(
            "empty-source", f"{folder} holds no files to install. Name the framework's folder."
        )
    name = name or os.path.basename(folder)
    text = _OPENING.format(
        name=_quoted(name),
        layer=_quoted(organisation.short_name(name) if is_organisation else "core"),
        version=_quoted(version),
        history=_quoted(history),
        migrations=_quoted(migrations),
    )
    if is_organisation:
        text += _files(organisation.file_rules(name, installs)) + _contract(folder, name, installs)
    else:
        text += _files({"path": path, "owner": "seeded"} for path in installs)
    written = load_toml(text.encode(errors="surrogateescape"), place, "manifest")
    release = load(FolderTree(folder), given=parse(written, place))  # which checks its paths
    refuse_unusable(file.blob for file in release.files.values())
    return Starter(folder, text, installs, sorted({*paths} - {*installs}), history, migrations)


def write_starter(starter: Starter) -> None:
    for name in (starter.history, starter.migrations):
        keep = os.path.join(starter.folder, name, ".gitkeep")  # git keeps no empty folder
        if not os.path.lexists(keep):
            save_file(keep, b"")
    save_file(os.path.join(starter.folder, MANIFEST), starter.manifest.encode())


def _files(rules: Iterable[Mapping[str, str]]) -> str:
    return "".join(
        "\n[[files]]\n" + "".join(f"{key} = {_quoted(value)}\n" for key, value in rule.items())
        for rule in rules
    )


def _contract(folder: str, name: str, paths: list[str]) -> str:
    parts = "".join(
        f'    {{ path = {_quoted(part)}, authority = "organisation" }},\n'
        for part in organisation.contract_parts(folder, name, paths)
    )
    return _CONTRACT.format(parts=parts, guides=_quoted(organisation.guides_folder(name)))


def _belongs_in_a_home(folder: str, path: str) -> bool:
    if re.fullmatch(_REPOSITORY_FILES, path, re.IGNORECASE) or not is_inside(
        path.removesuffix("/")
    ):
        return False
    place = os.path.join(folder, path)
    return os.path.isfile(place) or any(names for _, _, names in os.walk(place))


def _free_name(folder: str, name: str) -> str:
    """A name for a folder of mosaic's that none of the author's files is under."""
    while os.path.lexists(place := os.path.join(folder, name)):
        if os.path.isdir(place) and set(os.listdir(place)) <= {".gitkeep"}:
            break
        name = f"mosaic-{name}"
    return name


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
