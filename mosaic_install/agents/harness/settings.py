"""Reading a harness's own settings, so that a launch leaves them working."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

from mosaic_install.agents.harness import arguments
from mosaic_install.agents.harness.runtimes import Trust
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File, read_node
from mosaic_install.home.folders import upwards
from mosaic_install.release.tables import load_toml
from mosaic_install.text.encoding import readable


def text_of(path: str) -> str | None:
    node = read_node(path, path)
    return readable(node.data, path) if isinstance(node, File) else None


def read(path: str) -> dict[str, Any]:
    """A TOML or JSON file of settings, which is empty when it is absent."""
    text = text_of(path) or ""
    if path.endswith(".toml"):
        return load_toml(text.encode(), path, "harness-settings")
    return from_json(text, path)


def from_json(text: str, name: str) -> dict[str, Any]:
    """Harnesses allow comments and trailing commas in their JSON."""
    string = r'("(?>[^"\\]|\\.)*+")'
    for noise in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[]}])"):
        text = re.sub(f"{string}|{noise}", r"\1", text, flags=re.DOTALL)
    try:
        return {**json.loads(text.strip() or "{}")}
    except (ValueError, TypeError, RecursionError) as error:
        raise MosaicError(
            "harness-settings", f"{name} is not a JSON object ({error}). Correct it."
        ) from error


def as_toml(table: dict[str, Any]) -> str:
    return "".join(f"{_toml(key)} = {_toml(value)}\n" for key, value in table.items())


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_toml(key)} = {_toml(each)}' for key, each in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, str | bool):  # JSON's escapes are TOML's, but for surrogate pairs and DEL
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)  # a number or a date


def is_trusted(trust: Trust | None, folder: str, project: str, args: Sequence[str]) -> bool:
    """Whether the harness with settings in `folder` trusts a project. The nearest entry decides."""
    if trust is None:
        return True
    if arguments.has(args, trust.denied_by):
        return False
    if arguments.has(args, trust.options):
        return True
    switch = os.environ.get(trust.variable)
    if switch in ("true", "false"):
        return switch == "true"
    stored = read(os.path.join(folder, trust.file))
    entries = stored.get(trust.table) if trust.table else stored
    if not isinstance(entries, dict):
        return False
    verdicts = {}
    for path, value in entries.items():
        place = os.path.dirname(path) if value in trust.yes_parent else path
        verdicts[os.path.realpath(place)] = value in (*trust.yes, *trust.yes_parent)
    return next((verdicts[p] for p in upwards(os.path.realpath(project)) if p in verdicts), False)
