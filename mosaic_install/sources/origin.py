"""Which source a run means: the one given, else the one the home remembers, else the bundle."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.paths import LOCAL, RECORD
from mosaic_install.home.record import damaged
from mosaic_install.home.view import Home
from mosaic_install.release.tree import Tree

LOCAL_SOURCE = f"{LOCAL}/source.json"

Kind = Literal["bundled", "folder", "git"]


class SourceOptions(NamedTuple):
    source: str | None = None
    ref: str | None = None
    subdir: str | None = None
    manifest: str | None = None
    history: str | None = None
    offline: bool = False
    """Use what is already known of a remote source, and do not call it."""
    signers: str | None = None
    accept_moved: str | None = None
    may_ask: bool = False
    """Someone is at a terminal, so git may ask for a password."""
    progress: Callable[[str, int, int], None] = lambda *_: None


class Origin(NamedTuple):
    kind: Kind
    location: str
    """An absolute path, or a URL that is safe to store and to print."""
    recorded: Mapping[str, Any]
    """What the record says of this source. It is empty when the home came from another."""
    remembered: Mapping[str, Any]
    """The same, from what only this machine knows."""

    @property
    def is_elsewhere(self) -> bool:
        """Whether it is a folder in a new place, where what is remembered holds only if it fits."""
        return self.kind == "folder" and self.remembered.get("path", self.location) != self.location


class Offer(NamedTuple):
    """The files that a source has for this run. Only a repository has more to say."""

    tree: Tree
    version: str | None = None
    earlier: Callable[[], Iterable[tuple[str | None, Tree]]] = tuple
    portable: Mapping[str, Any] = {}
    local: Mapping[str, Any] = {}
    newer: str | None = None


def find_origin(home: Home, options: SourceOptions) -> Origin:
    recorded, remembered = _memory(home)
    kind: Kind = recorded.get("kind", "bundled")
    last = recorded.get("url") or remembered.get("path")
    typed = options.source
    if typed is None and kind == "bundled":
        location = bundled()
    elif (typed := typed or last) is None:
        raise MosaicError(
            "source",
            f"{home.root} was installed from a folder on another machine. "
            "Name that framework's folder here with --source.",
        )
    elif is_url(typed):
        from mosaic_install.sources.git.address import parse_url

        kind, location = "git", parse_url(typed).location
    else:
        location = _folder(home, typed)
        if options.source or options.ref is not None:
            stays_git = kind == "git" and (last is None or _same_place(last, location))
            kind = "git" if _is_git(location, stays_git or options.ref is not None) else "folder"
    if kind != "git" and options.ref is not None:
        raise MosaicError(
            "source",
            f"--ref needs a git repository, and {location} is a plain folder. "
            "Leave --ref out, or name a repository's top folder or its URL with --source.",
        )
    # Each release of a plain folder may be unpacked in a new place, and is still the same source.
    if kind == recorded.get("kind") and (kind != "git" or not last or _same_place(last, location)):
        return Origin(kind, location, recorded, remembered)
    return Origin(kind, location, {}, {})


def tags_to_keep(home: Home, rolled_back: Home) -> dict[str, str]:
    """The tags installed so far. One that a rollback undoes may not move either."""
    if not (home.install and "tag" in home.install.source):
        return {}
    now, then = home.json(LOCAL_SOURCE), rolled_back.json(LOCAL_SOURCE)
    if not then or any(now.get(key) != then.get(key) for key in ("url", "path")):
        return {}
    return {**now.get("tags", {}), home.install.source["tag"]: home.install.source.get("commit")}


def bundled() -> str:
    """The bundled framework's folder: inside the package in a wheel, beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    packed = os.path.join(package, "bundled", "framework")
    return packed if os.path.isdir(packed) else os.path.join(os.path.dirname(package), "framework")


def is_url(typed: str) -> bool:
    """As for git, a colon before any slash makes a URL, unless it is a drive's or a folder's.

    So does USER:PASSWORD@, so that a mistyped URL is not printed as a folder that is missing.
    """
    looks_like_one = re.search(r"^[^/\\]{2,}:|:[^/\\]*@", typed)
    return "://" in typed or bool(looks_like_one and not os.path.isdir(typed))


def _memory(home: Home) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
    """A record can arrive through a dotfiles repo, so its values are not taken on trust."""
    recorded = home.install.source if home.install else {}
    signers = recorded.get("signers", [])
    texts = [value for key, value in recorded.items() if key != "signers"]
    if not (
        isinstance(signers, list)
        and all(isinstance(text, str) for text in texts + signers)
        and recorded.get("kind", "bundled") in ("bundled", "folder", "git")
        and ("url" not in recorded or is_url(recorded["url"]))
        and re.fullmatch(r"[0-9a-f]{40}", recorded.get("commit", "0" * 40))
    ):
        raise damaged(f"{home.root}/{RECORD}", "its source is not valid")
    remembered = home.json(LOCAL_SOURCE)
    if not all(isinstance(v, dict if k == "tags" else str) for k, v in remembered.items()):
        raise MosaicError("damaged-state", f"{home.root}/{LOCAL_SOURCE} is damaged. Delete it.")
    # Another machine may have changed the source since this one last ran.
    if recorded.get("url", "") != remembered.get("url", ""):
        return recorded, {}
    return recorded, remembered


def _folder(home: Home, typed: str) -> str:
    folder = os.path.abspath(os.path.expanduser(typed))
    if not os.path.isdir(folder):
        cause = "is not a folder" if os.path.lexists(folder) else "does not exist"
        raise MosaicError("source", f"The source {folder} {cause}. Name another with --source.")
    if os.path.realpath(folder) == os.path.realpath(home.root):
        raise MosaicError(
            "source", f"{folder} is the home itself. Name another --source or --home."
        )
    return folder


def _is_git(folder: str, wanted: bool) -> bool:
    """A bare repository is a git source. So is a working one, if `wanted` or if it has releases."""
    if not os.path.exists(os.path.join(folder, ".git")):
        return all(os.path.exists(os.path.join(folder, n)) for n in ("HEAD", "objects", "refs"))
    from mosaic_install.sources.git.local import release_tags

    return wanted or bool(release_tags(folder))


def _same_place(one: str, other: str) -> bool:
    def plain(location: str) -> str:
        path = location.removeprefix("file://").rstrip("/").removesuffix("/.git")
        return os.path.realpath(path) if os.path.isabs(path) else path.removesuffix(".git")

    return plain(one) == plain(other)
