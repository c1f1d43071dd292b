"""Who keeps a copy of a file: a git repository, chezmoi, or nobody.

The user's text is committed exactly when the file that it came from would be.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from mosaic_install.home import probes, reach
from mosaic_install.home.files import digest
from mosaic_install.home.folders import up_to_repository, upwards
from mosaic_install.home.items import ParkingNote
from mosaic_install.home.record import MARK_LENGTH
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.system.modes import OTHERS_READ

if TYPE_CHECKING:
    from mosaic_install.home.work_tree import WorkTree
    from mosaic_install.sources.chezmoi import Chezmoi

CHEZMOI_FORGET = ("chezmoi", "forget", "--force")


class Custodian(NamedTuple):
    name: str
    top: str
    """The folder whose files it can keep."""
    add: tuple[str, ...]
    """The command that makes it keep a file."""
    forget: tuple[str, ...] = ()
    """The command without which it would bring a deleted file back."""


class Custody(NamedTuple):
    custodian: Custodian | None = None
    """Who gets the file's text with the user's next commit."""
    is_exposed: bool = False
    """It has a custodian, or will once the home is a repository."""
    is_tracked: bool = False
    withheld: str | None = None
    """Why its text has to stay out of git, as the end of a sentence about the file."""
    filter: str | None = None
    """What conceals its text from those who read the repository."""

    def leaks_to(self, other: "Custody") -> bool:
        """Whether git would get, in the other file, text that it cannot read in this one."""
        return other.is_exposed and bool(self.withheld or self.filter not in (None, other.filter))

    def is_stranded_in(self, other: "Custody") -> bool:
        """Whether text that has a custodian in this file would lack it in the other."""
        return self.custodian not in (None, other.custodian) and not self.withheld


_IGNORED = Custody(withheld="is ignored by git")
_BEYOND_GIT = Custody(withheld="lies outside the repository, through a link")


def custody_of(
    draft: Draft, path: str, is_private: bool = False, soon: Iterable[str] = ()
) -> Custody:
    """`soon` are the paths that will be asked about next, which saves a call to git for each."""
    nearby = (real_place(draft, each) for paths in (soon, _managed(draft)) for each in paths)
    place = real_place(draft, path)
    found = _lookup(draft).custody(place, nearby)
    if found == Custody() and not os.path.isabs(path) and _lookup(draft).is_beyond_git(place):
        return _BEYOND_GIT
    if is_private and not (found.is_tracked or found.withheld):
        return found._replace(withheld="is private")
    return found


def custody_of_source(draft: Draft, note: ParkingNote, soon: Iterable[str] = ()) -> Custody:
    """That of the file which a parked copy came from."""
    source = note.source or note.about
    if note.linked_to and note.linked_to != link_mark(draft, source):  # it has gone, or changed
        return Custody(withheld="was a link to a place that git does not see")
    return custody_of(draft, source, note.is_private, soon)


def link_mark(draft: Draft, path: str) -> str | None:
    """What tells the place that a path leads to from others, if a link is on the way."""
    place = real_place(draft, path)
    if place == os.path.normpath(draft.real.place(path)):
        return None
    with suppress(ValueError):  # it is on another drive
        place = os.path.relpath(place, draft.real.root)  # so that the home can move, or be cloned
    return digest(os.fsencode(place.replace(os.sep, "/")))[:MARK_LENGTH]


def custody_once_unlinked(draft: Draft, path: str) -> Custody:
    """That of a plain file in the place of the link that the home has at this path."""
    return _lookup(draft).custody(str(draft.home.location(path)), ())


def note_ignored(draft: Draft, path: str) -> None:
    """The draft has git ignore this file, which git itself cannot know yet."""
    _lookup(draft).found[real_place(draft, path)] = _IGNORED


def chezmoi_of(draft: Draft) -> "Chezmoi":
    return _lookup(draft).chezmoi


def swept_from(draft: Draft, path: str) -> str | None:
    """The folder that chezmoi would clear of a new file."""
    return chezmoi_of(draft).exact_folder_over(real_place(draft, path))


def is_closed(draft: Draft, path: str) -> bool:
    """Whether a file is closed to others on purpose, and not just by the umask."""
    if not probes.is_file(place := real_place(draft, path)):
        return False
    entry = draft.home.record.entry(path)
    if sys.platform == "win32":  # where its folder's access list plays the umask's part
        from mosaic_install.system.win32 import is_more_open, is_private

        is_kept_closed = bool(entry and entry.closed) and is_private(place)
        return is_kept_closed or is_more_open(os.path.dirname(place), place)
    is_meant = draft.new_mode() & OTHERS_READ or (entry and entry.closed)
    return bool(is_meant) and not os.stat(place).st_mode & OTHERS_READ


def real_place(draft: Draft, path: str) -> str:
    return draft.farmed.get(path) or reach.real_if_usable(draft.place(path))


def _managed(draft: Draft) -> Iterator[str]:
    for record in (draft.home.record, draft.record):
        for install in record.installs.values():
            for path, entry in install.files.items():
                yield from filter(None, (path, entry.overrides))


class _Lookup:
    """What one run has found out."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._trees: dict[str, WorkTree] = {}
        self.found: dict[str, Custody] = {}

    def custody(self, place: str, soon: Iterable[str]) -> Custody:
        if place not in self.found:
            found = Custody()
            for found in self._opinions(place, soon):
                if found.custodian:
                    break
            self.found[place] = found
        return self.found[place]

    def is_beyond_git(self, place: str) -> bool:
        """Whether the home is in a repository, and a link has led out of it to this place."""
        return not _holds(self._root, place) and bool(up_to_repository(self._root))

    def _opinions(self, place: str, soon: Iterable[str]) -> Iterator[Custody]:
        """The first custodian counts, and with none, the last who has something to say."""
        trail = up_to_repository(os.path.dirname(place))
        if trail:
            yield _in_git(self._tree(trail[-1]), place, soon)
        for tree in self._dotfiles:
            if _holds(tree.top, place):
                found = _in_git(tree, place, soon)
                # Nobody adds all of their own folder at once, so only what is tracked is kept.
                if found.is_tracked or not found.custodian:
                    yield found
        if copy := self.chezmoi.copy_of(place):
            from mosaic_install.sources.chezmoi import is_encrypted

            custodian = Custodian("chezmoi", self.chezmoi.user, ("chezmoi", "add"), CHEZMOI_FORGET)
            yield Custody(custodian, True, True, None, "encryption" if is_encrypted(copy) else None)
        if not trail and (future := self._future) and _holds(future.top, place):
            yield _in_git(future, place, soon)._replace(custodian=None)

    def _tree(self, top: str) -> "WorkTree":
        from mosaic_install.home.work_tree import WorkTree

        return self._trees.setdefault(top, WorkTree(top))

    @cached_property
    def _dotfiles(self) -> "list[WorkTree]":
        from mosaic_install.home.work_tree import dotfiles_repositories

        return dotfiles_repositories()

    @cached_property
    def chezmoi(self) -> "Chezmoi":
        from mosaic_install.sources.chezmoi import Chezmoi

        return Chezmoi()

    @cached_property
    def _future(self) -> "WorkTree | None":
        """The repository that a home with a `.gitignore` is likely to become."""
        from mosaic_install.home.work_tree import future_repository

        return future_repository(self._root)


_lookups: WeakKeyDictionary[Home, _Lookup] = WeakKeyDictionary()


def _lookup(draft: Draft) -> _Lookup:
    return _lookups.setdefault(draft.home, _Lookup(draft.real.root))


def _in_git(tree: "WorkTree", place: str, soon: Iterable[str]) -> Custody:
    name = f"the repository {tree.git_dir or tree.top}"
    custodian = Custodian(name, tree.top, ("git", *tree.options, "add", "--force"))
    treatment = tree.treatment(place, soon)
    if treatment is None:
        return Custody(custodian, True, withheld="lies in a repository that git cannot read")
    if treatment.is_ignored:
        return _IGNORED
    return Custody(custodian, True, treatment.is_tracked, None, treatment.filter)


def _holds(folder: str, place: str) -> bool:
    return folder in upwards(place)
