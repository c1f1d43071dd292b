"""`framework new --organisation`: the tables that make a folder of policy a company's layer."""

import os
import re
from collections.abc import Iterator, Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_dropping

_GUIDES = "guides/"
_NOT_RESIDENT = (_GUIDES, "skills/")


def short_name(name: str) -> str:
    """The framework's name, as that of its folder in a home and of its layer."""
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or "company"


def file_rules(name: str, paths: Sequence[str]) -> list[dict[str, str]]:
    """Each organisation has a folder of its own, so that a company and a team never clash."""
    return [
        {
            "path": _installed(name, path),
            "source": path,
            "owner": "framework",
            "overrides": f"policy/{short_name(name)}/{path}",
        }
        for path in paths
    ]


def contract_parts(folder: str, name: str, paths: Sequence[str]) -> list[str]:
    """A `FOLDER/*.md` for each folder with Markdown in it, other than the guides and skills."""
    policy = (path for path in paths if path not in _NOT_RESIDENT)
    files = (file for path in policy for file in _files(folder, path))
    patterns = {
        file[: file.rfind("/") + 1] + "*.md"
        for file in files
        if file.lower().endswith(".md") and not is_dropping(os.path.basename(file))
    }
    if not patterns:
        raise MosaicError(
            "empty-source",
            f"{folder} holds no policy. Put it in .md files, outside {_GUIDES} and the README.",
        )
    return [_installed(name, pattern) for pattern in sorted(patterns)]


def guides_folder(name: str) -> str:
    return _installed(name, _GUIDES)


def _installed(name: str, path: str) -> str:
    return f"organisation/{short_name(name)}/{path}"


def _files(folder: str, path: str) -> Iterator[str]:
    if not path.endswith("/"):
        yield path
    for place, _, names in os.walk(os.path.join(folder, path)):
        within = os.path.relpath(place, folder).replace(os.sep, "/")
        yield from (f"{within}/{name}" for name in names)
