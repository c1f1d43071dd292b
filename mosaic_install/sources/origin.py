"""Where a source is, and what a run asks of it."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.system.names import fault_here

Kind = Literal["bundled", "folder", "git", "archive", "npm", "pypi"]
SINGLE_RELEASE: tuple[Kind, ...] = ("bundled", "folder", "archive")
"""The kinds that are one release, whose next may be found in a new place."""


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
    run: str | None = None
    from_version: str | None = None


class Fetching:
    """How one command calls remotes, and which it has called: planning again fetches nothing."""

    def __init__(
        self,
        may_ask: bool = False,
        progress: Callable[[str, int, int], None] = lambda *_: None,
        may_install: bool = False,
        approve: Callable[[str, str], bool] | None = None,
    ) -> None:
        self.may_ask = may_ask
        """Someone is at a terminal, so git may ask for a password."""
        self.progress = progress
        self.refs: dict[str, dict[str, str]] = {}
        """The refs that were fetched, by the clone's folder."""
        self.called: set[str] = set()
        """The other sources that were called, by location."""
        self.may_install = may_install
        """The command is one that installs, so it may run a framework's installer."""
        self.approve = approve
        """Asks the user whether a command from the record may be run on a source."""
        self.failures: dict[tuple[str, str], MosaicError] = {}
        """Why an installer did not work for a past release, by location and version."""


class LoginRefused(MosaicError):
    """A remote would not let the run in. It might, if the user were asked for a password."""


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
        """Whether it is one release in a new place, where what is remembered may not fit."""
        last = self.recorded.get("url") or self.remembered.get("path", self.location)
        return self.kind in SINGLE_RELEASE and last != self.location


def is_url(typed: str) -> bool:
    """As for git, a colon before any slash makes a URL, unless it is a drive's or a folder's.

    So does USER:PASSWORD@, so that a mistyped URL is not printed as a folder that is missing.
    """
    looks_like_one = re.search(r"^[^/\\]{2,}:|:[^/\\]*@", typed)
    return "://" in typed or bool(looks_like_one and not _is_folder(typed))


def _is_folder(typed: str) -> bool:
    """Windows would take `gh:a/..` for the current folder, without looking for `gh:a`."""
    return os.path.isdir(typed) and not fault_here(os.path.splitdrive(typed)[1])
