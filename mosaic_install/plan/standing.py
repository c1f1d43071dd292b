"""Where a home stands before an upgrade, whether its record says so or adoption found out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mosaic_install.home.files import Blob
from mosaic_install.home.record import Entry


class Standing(NamedTuple):
    """Each step of routing takes one of these and returns the next."""

    version: str | None = None
    layers: Mapping[str, int] = {}
    """Each layer's version, for where the home has no stamp."""
    files: Mapping[str, Entry] = {}
    """By the path that each file is headed for. `Entry.lies_at` says where it is until then."""
    answers: Mapping[str, str] = {}
    successors: Mapping[str, str | None] = {}
    """Old paths that a migration gives up, each with the installed file that replaces it."""
    ousted: Mapping[str, Entry] = {}
    """Files whose name goes to a renamed one, and that go nowhere themselves."""
    possible_bases: Mapping[str, Sequence[Blob]] = {}
    """For a file whose base is guessed, by its path in the home: each text it may descend from."""
    defaulted: frozenset[str] = frozenset()
    """The keys of the answers that nobody gave."""
    doubted: Mapping[str, str] = {}
    """As `Install.doubted`."""
    former_paths: tuple[str, ...] | None = None
    """As `Install.former_paths`."""

    @property
    def places(self) -> set[str]:
        """Where its files lie, or would if the user had not deleted them."""
        entries = (*self.files.items(), *self.ousted.items())
        return {entry.lies_at or path for path, entry in entries}

    def renamed(self, renames: Mapping[str, str]) -> "Standing":
        """With these files headed for new paths. The renames hold all at once, not in turn."""
        files = dict(self.files)
        for old in renames:
            del files[old]
        for old, new in renames.items():
            entry = self.files[old]
            origin = entry.lies_at or old
            files[new] = entry._replace(lies_at=None if origin == new else origin)
        return self._replace(files=files)

    def with_entries(self, entries: Mapping[str, Entry]) -> "Standing":
        return self._replace(files={**self.files, **entries}) if entries else self
