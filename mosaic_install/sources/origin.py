"""Where a source is, and what a run asks of it."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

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
    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    into: str | None = None


class Fetching:
    """How one command calls remotes, and which it has called: planning again fetches nothing."""

    def __init__(
        self, may_ask: bool = False, progress: Callable[[str, int, int], None] = lambda *_: None
    ) -> None:
        self.may_ask = may_ask
        """Someone is at a terminal, so git may ask for a password."""
        self.progress = progress
        self.refs: dict[str, dict[str, str]] = {}
        """The refs that were fetched, by the repository's location."""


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


def is_url(typed: str) -> bool:
    """As for git, a colon before any slash makes a URL, unless it is a drive's or a folder's.

    So does USER:PASSWORD@, so that a mistyped URL is not printed as a folder that is missing.
    """
    looks_like_one = re.search(r"^[^/\\]{2,}:|:[^/\\]*@", typed)
    return "://" in typed or bool(looks_like_one and not os.path.isdir(typed))
