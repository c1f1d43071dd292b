"""Which source a run means: the one given, else the one the home remembers, else the bundle."""

import os
import re
from collections.abc import Mapping
from typing import Any, get_args

from mosaic_install.errors import MosaicError
from mosaic_install.home.paths import RECORD
from mosaic_install.home.record import damaged
from mosaic_install.home.view import Home
from mosaic_install.release.manifest import MANIFEST
from mosaic_install.sources.memory import memory_path
from mosaic_install.sources.origin import SINGLE_RELEASE, Kind, Origin, SourceOptions, is_url
from mosaic_install.sources.schemes import is_archive, parse_address
from mosaic_install.system.folders import absolute


def find_origin(home: Home, options: SourceOptions) -> Origin:
    recorded, remembered = _memory(home)
    kind: Kind = recorded.get("kind", "bundled")
    last = recorded.get("url") or remembered.get("path")
    typed = options.source or last
    if options.source is None and kind == "bundled":
        location = bundled()
    elif typed is None:
        raise MosaicError(
            "source",
            f"{home.root} was installed from a path on another machine. "
            "Name that framework's folder or archive here with --source.",
        )
    elif is_url(typed):
        kind, location = parse_address(typed)
    elif is_archive(typed) and os.path.isfile(location := absolute(typed)):
        kind = "archive"
    else:
        location = _folder(home, typed)
        if options.source or options.ref is not None:
            stays_git = kind == "git" and (last is None or _same_place(last, location))
            wanted = stays_git or options.ref is not None
            kind = "git" if _is_git(location, wanted, options.subdir or "") else "folder"
    if kind in SINGLE_RELEASE and options.ref is not None:
        what = "an archive" if kind == "archive" else "a plain folder"
        name = "the default, mosaic's bundled framework," if kind == "bundled" else location
        raise MosaicError(
            "source",
            f"--ref needs a git repository or a package, and {name} is {what}. "
            "Leave --ref out, or name a repository's top folder or its URL with --source.",
        )
    is_same_place = kind in SINGLE_RELEASE or not last or _same_place(last, location)
    if kind == recorded.get("kind") and is_same_place:
        return Origin(kind, location, recorded, remembered)
    return Origin(kind, location, {}, {})


def bundled() -> str:
    """The bundled framework's folder: inside the package in a wheel, beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    packed = os.path.join(package, "bundled", "framework")
    return packed if os.path.isdir(packed) else os.path.join(os.path.dirname(package), "framework")


def bundled_manifest() -> dict[str, Any]:
    import tomllib

    with open(os.path.join(bundled(), MANIFEST), "rb") as stream:
        return tomllib.load(stream)


def _memory(home: Home) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
    """A record can arrive through a dotfiles repo, so its values are not taken on trust."""
    recorded = home.install.source if home.install else {}
    signers = recorded.get("signers", [])
    texts = [value for key, value in recorded.items() if key != "signers"]
    if not (
        isinstance(signers, list)
        and all(isinstance(text, str) for text in texts + signers)
        and recorded.get("kind", "bundled") in get_args(Kind)
        and ("url" not in recorded or is_url(recorded["url"]))
        and re.fullmatch(r"[0-9a-f]{40}", recorded.get("commit", "0" * 40))
    ):
        raise damaged(home.place(RECORD), "its source is not valid")
    memory = memory_path(home)
    remembered = home.json(memory)
    if not all(isinstance(v, dict if k == "tags" else str) for k, v in remembered.items()):
        raise MosaicError("damaged-state", f"{home.place(memory)} is damaged. Delete it.")
    # Another machine may have changed the source since this one last ran.
    if recorded.get("url", "") != remembered.get("url", ""):
        return recorded, {}
    return recorded, remembered


def _folder(home: Home, typed: str) -> str:
    folder = absolute(typed)
    if not os.path.isdir(folder):
        cause = "is not a folder or an archive" if os.path.lexists(folder) else "does not exist"
        advice = "Name another source (`upgrade` takes it as --source)."
        raise MosaicError("source", f"The source {folder} {cause}. {advice}")
    if os.path.realpath(folder) == os.path.realpath(home.root):
        raise MosaicError(
            "source", f"{folder} is the home itself. Name another --source or --home."
        )
    return folder


def _is_git(folder: str, wanted: bool, subdir: str) -> bool:
    """A bare repository is a git source. So is a working one, if `wanted` or if it has releases."""
    if not os.path.exists(os.path.join(folder, ".git")):
        return all(os.path.exists(os.path.join(folder, n)) for n in ("HEAD", "objects", "refs"))
    from mosaic_install.sources.git.local import release_tags

    return wanted or bool(release_tags(folder, subdir.rstrip("/")))


def _same_place(one: str, other: str) -> bool:
    def plain(location: str) -> str:
        path = re.sub(r"^file://(/(?=[A-Za-z]:/))?", "", location).rstrip("/").removesuffix("/.git")
        return os.path.realpath(path) if os.path.isabs(path) else path.removesuffix(".git")

    return plain(one) == plain(other)
