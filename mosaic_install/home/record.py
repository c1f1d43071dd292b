"""The record in `.mosaic/`: what is installed, and the text that each file started from.

It is the same on every machine for the same release and answers, so it is safe to commit.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob

Owner = Literal["framework", "generated", "seeded", "user", "private"]
OWNERS: tuple[Owner, ...] = get_args(Owner)
REPLACED: tuple[Owner, ...] = ("framework", "generated")

Waiting = Literal["conflict", "unknown-base", "taken", "script", "blocked"]
"""Why a file has not received the installed release's text."""


class Entry(NamedTuple):
    """One managed file."""

    owner: Owner
    shipped: Blob
    """The installed release's text, rendered."""
    base: Blob | None
    """The shipped text that the live file descends from. None when that is unknown."""
    executable: bool = False
    overrides: str | None = None
    waiting: Waiting | None = None
    at: str | None = None
    """The file's old path, while it waits to move."""
    claimed: bool = False
    """The user chose their own copy of this framework file, so it is merged like a seeded one."""
    past: tuple[str, ...] = ()
    """Marks of the text that earlier releases shipped here, so it is never taken for the user's."""

    @property
    def replaced(self) -> bool:
        return self.owner in REPLACED and not self.claimed

    @property
    def treated_as(self) -> Owner:
        return "seeded" if self.claimed else self.owner

    def wait(self, why: Waiting) -> "Entry":
        """A base that is only a guess must not pass for a sure one when the reason changes."""
        guessed = self.waiting == "unknown-base" != why
        return self._replace(waiting=why, base=None if guessed else self.base)


class Install(NamedTuple):
    """One installed framework."""

    name: str | None
    version: str | None
    source: Mapping[str, Any]
    """Where the release came from, as far as that holds on every machine."""
    manifest: Mapping[str, Any]
    """The release's manifest as plain data, so that nothing but an upgrade needs the source."""
    answers: Mapping[str, str]
    moved: Mapping[str, str | None]
    """The paths that the framework's migrations have moved or removed."""
    leftovers: Mapping[str, str]
    """Files left at an old path until the user decides, each with its successor."""
    files: Mapping[str, Entry]

    def blobs(self) -> dict[str, Blob]:
        """Every text that its entries name, by digest, in a fixed order."""
        found: dict[str, Blob] = {}
        for path in sorted(self.files):
            entry = self.files[path]
            found.setdefault(entry.shipped.digest, entry.shipped)
            if entry.base:
                found.setdefault(entry.base.digest, entry.base)
        return found


class Record(NamedTuple):
    """All that is installed in a home."""

    installs: Mapping[str, Install]
    """By the framework's name, which is "" for a source that has none."""

    @staticmethod
    def of(install: Install | None) -> "Record":
        return Record({install.name or "": install} if install else {})

    @property
    def install(self) -> Install | None:
        """The installed framework. A home holds one at most."""
        return next(iter(self.installs.values()), None)

    def blobs(self) -> dict[str, Blob]:
        """Every text that the record holds, by digest, in a fixed order."""
        installs = (self.installs[name] for name in sorted(self.installs))
        return {name: blob for install in installs for name, blob in install.blobs().items()}


def damaged(location: str, cause: str) -> MosaicError:
    return MosaicError(
        "damaged-state",
        f"{location} is damaged ({cause}). Restore it from your dotfiles, or move the .mosaic "
        "folder aside and run `mosaic upgrade` to adopt the home again.",
    )
