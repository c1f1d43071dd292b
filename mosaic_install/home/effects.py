"""What a run did, with digests in place of texts: a snapshot's index, and part of a journal."""

from collections.abc import Callable
from typing import NamedTuple

from mosaic_install.home.files import File, Ids, digest, equal_but_for_owners
from mosaic_install.home.record import Record


@equal_but_for_owners
class Fingerprint(NamedTuple):
    """A File, with the digest of its bytes in their place."""

    digest: str
    mode: int
    link: str | None = None
    ids: Ids | None = None


class Transition(NamedTuple):
    """What stood at a path before a run, and after it. None is no file."""

    before: Fingerprint | None
    after: Fingerprint | None


class RecordChange(NamedTuple):
    """What a run did to the record."""

    old: str | None
    """The digest of the record that it replaced."""
    new: str | None
    """The digest of the one that it wrote."""
    release: str | None
    """The `release_digest` of that one."""
    changed_signers: bool


class Effects(NamedTuple):
    changes: dict[str, Transition]
    moves: dict[str, str]
    """The new path of each file that moved, by its old one."""
    made: dict[str, int | None]
    removed: dict[str, int]
    """The folders that the run made and removed, with their modes."""
    record: RecordChange | None
    untouched: dict[str, Fingerprint]
    """For a migration, the managed and user-layer files that it left as they were."""
    typed: bool | None
    """Whether it wrote text that the user typed. An index without this key does not say."""
    suffix: str
    """Ends the name of each copy in the snapshot. Empty where they have their plain names."""


def fingerprint(file: File) -> Fingerprint:
    return Fingerprint(digest(file.data), file.mode, file.link, file.ids)


def entry_fingerprint(file: File) -> Fingerprint:
    """That of a folder entry, in which a link stands alone."""
    return Fingerprint("", 0, file.link) if file.link else fingerprint(file)


def file_of(known: Fingerprint | None, fetch: Callable[[str], bytes]) -> File | None:
    return File(fetch(known.digest), known.mode, known.link, known.ids) if known else None


def release_digest(record: Record) -> str | None:
    """Tells one installed release from another, whatever has been resolved or recorded since."""
    if not record.installs:
        return None
    entries = (entry for install in record.installs.values() for entry in install.files.values())
    return digest(" ".join(sorted(entry.shipped.digest for entry in entries)).encode())


def signers(record: Record) -> dict[str, object]:
    """The pinned signers of each framework that has any."""
    sources = {name: install.source for name, install in record.installs.items()}
    return {name: source["signers"] for name, source in sources.items() if source.get("signers")}
