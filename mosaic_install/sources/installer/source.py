"""A source whose releases are made by running a command on another source's."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File
from mosaic_install.release.blanks import blanked
from mosaic_install.release.manifest import is_reserved
from mosaic_install.release.tree import FolderTree, Tree, is_cache
from mosaic_install.sources import store
from mosaic_install.sources.catalogue import Catalogue, Offer, Shelf, Visit, versions_before
from mosaic_install.sources.installer import approval, outputs
from mosaic_install.sources.installer.command import Command, parse_command
from mosaic_install.sources.installer.fitted import Blanked, FittedTree, Models
from mosaic_install.sources.installer.outputs import Kept
from mosaic_install.sources.installer.publicity import (
    private_words,
    without_private_words,
    words_written,
)
from mosaic_install.sources.installer.running import (
    FAILED,
    Output,
    run_installer,
    source_lines,
)
from mosaic_install.sources.installer.secrecy import LOCAL_WORD
from mosaic_install.text.listing import a_few

MOST_RUNS = 8
"""For one command. The release to install takes two, to tell what differs from run to run."""


class InstallerCatalogue:
    """`find_subdir` gives the folder of the inner source's release that `{source}` stands for."""

    def __init__(
        self, visit: Visit, inner: Catalogue, typed: str, find_subdir: Callable[[Tree], str]
    ) -> None:
        self._visit, self._inner, self._find_subdir = visit, inner, find_subdir
        self._command = parse_command(typed, is_new=visit.options.run is not None)
        self._subdir = ""
        self._private_words: set[str] = set()
        self._runs = 0
        self._has_told_of_others = False
        self._notes: list[str] = []

    def versions(self) -> Sequence[str]:
        return self._inner.versions()

    def open(self, ref: str | None) -> Offer:
        offer = self._inner.open(ref)
        self._subdir = self._find_subdir(offer.tree)
        if self._visit.fetching.may_install:
            approval.take_as_approved(self._visit, self._command, self._subdir)
        place = self._place(offer)
        if not (self._visit.fetching.may_install or outputs.is_kept(place)):
            offer = self._installed_instead(offer)
            place = self._place(offer)
        kept = self._kept(offer, place, twice=True)
        recorded, whole = self._for_the_record(offer, kept), self._command.text
        self._private_words = private_words(whole, recorded)
        tree = FittedTree(kept, self._name(offer), self._in_home, self._blanking(offer))
        local = {"run": recorded, "whole_run": whole} if recorded != whole else {}
        self._notes += offer.notes
        if self._is_new(offer, recorded):
            self._notes += _notes(kept)
        if recorded != self._visit.origin.recorded.get("run"):
            self._notes += _what_is_stored(self._command, recorded)

        def models(path: str) -> Iterator[bytes]:
            newest = tree.file(path)
            yield from [newest.blob.read()] if newest else []
            yield from self._in_home(path)

        commits = self._commits_before(offer)
        shelf = Shelf(
            commits or versions_before(self, offer.version),
            lambda version: self._earlier(version, kept, models, twice=False),
            MOST_RUNS - 2,
            lambda version: self._earlier(version, kept, models, twice=True),
            are_commits=bool(commits),
        )
        return Offer(
            tree,
            offer.version,
            portable={**offer.portable, "run": recorded, "subdir": self._subdir},
            local={**offer.local, **local},
            newer=offer.newer,
            shelf=shelf,
            notes=self._notes,
            around=offer.tree,
        )

    def _for_the_record(self, offer: Offer, kept: Kept) -> str:
        if self._visit.options.run is None:
            return str(self._visit.origin.recorded["run"])
        folders = {"{source}": self._source(offer), "{home}": FolderTree(kept.folder)}
        return without_private_words(self._command.text, self._visit.origin.location, folders)

    def _commits_before(self, offer: Offer) -> list[str]:
        """The past of a repository that has no release. Only adoption needs it."""
        is_needed = self._visit.options.from_version or not self._visit.home.install
        if self.versions() or not (offer.log and is_needed):
            return []
        return [commit.id for commit in offer.log.commits(self._subdir) if commit.edits][:-1]

    def _installed_instead(self, offer: Offer) -> Offer:
        """A command that only looks runs no installer, so it has only a newer one's number."""
        install = self._visit.home.install
        if not (install and install.version and install.version != offer.version):
            return offer
        installed = self._inner.open(install.version)
        portable = {**installed.portable, "ref": offer.portable.get("ref")}
        return installed._replace(portable=portable, newer=offer.newer or offer.version)

    def _earlier(self, version: str, newest: Kept, models: Models, twice: bool) -> Tree | None:
        """A past release. What varies in the newest is taken to vary in it too."""
        failures = self._visit.fetching.failures
        key = (self._visit.origin.location, version)
        if key not in failures:
            try:
                offer = self._inner.open(version)
                kept = self._kept(offer, self._place(offer), twice)
            except MosaicError as error:
                if error.kind not in (FAILED, "source", "limit", "signature", "moved-tag"):
                    raise
                failures[key] = error
            else:
                patterns = {
                    path: [*newest.patterns.get(path, ()), *kept.patterns.get(path, ())]
                    for path in {*newest.patterns, *kept.patterns}
                }
                kept = kept._replace(patterns=patterns)
                return FittedTree(kept, self._name(offer), models, self._blanking(offer))
        if version == self._visit.options.from_version:
            raise failures[key]
        self._notes.append(f"The installer did not work for {version}, so that was passed over.")
        return None

    def _kept(self, offer: Offer, place: str, twice: bool) -> Kept:
        kept = outputs.first_run(place, self._source(offer), lambda: self._run(offer))
        return outputs.second_run(place, kept, lambda: self._run(offer)) if twice else kept

    def _run(self, offer: Offer) -> Output:
        visit = self._visit
        if not visit.fetching.may_install:
            raise visit.not_fetched()
        version = self._version(offer)
        approval.require_approval(visit, self._command, self._subdir)
        self._runs += 1
        doing = f"Running the installer of {version or offer.tree.name} (run {self._runs})"
        tick = partial(visit.fetching.progress, doing, 0, 0)
        tick()
        source = self._source(offer)
        output = run_installer(visit.home, visit.into, self._command, source, version, tick)
        if output.meanwhile and not self._has_told_of_others:
            self._has_told_of_others = True
            self._notes.append(
                "These changed while the installer ran, and were taken for another program's "
                f"work: {a_few(output.meanwhile)}."
            )
        return output

    def _version(self, offer: Offer) -> str:
        """A source chooses what `{version}` stands for, and the command may hand it to a shell."""
        version: str = offer.version or offer.portable.get("commit", "")
        if self._command.uses("version") and not re.fullmatch(r"\w[\w.+-]*", version, re.ASCII):
            raise MosaicError(
                "installer",
                f"{offer.tree.name} has no plain version to put in place of {{version}}. "
                "Use {source} in --run.",
            )
        return version

    def _source(self, offer: Offer) -> Tree:
        return offer.tree.subtree(self._subdir) if self._subdir else offer.tree

    def _place(self, offer: Offer) -> str:
        files = self._source(offer).files("", _is_left_out) or {}
        digests = sorted((path, file.blob.digest) for path, file in files.items())
        made_for = (
            self._visit.home.root,
            self._visit.into,
            os.path.expanduser("~"),
            self._command.text,
        )
        return store.place(
            "installs", *made_for, self._visit.origin.location, offer.version, digests
        )

    def _name(self, offer: Offer) -> str:
        return f"{offer.tree.name} (as its installer writes it)"

    def _is_new(self, offer: Offer, recorded: str) -> bool:
        install = self._visit.home.install
        was = (install.version, install.source.get("run")) if install else None
        return was != (offer.version, recorded)

    def _blanking(self, offer: Offer) -> Blanked:
        lines = cache(partial(source_lines, self._source(offer)))
        private = partial(words_written, self._private_words, lines)
        return lambda data, varying: blanked(data, self._visit.home.root, varying, private)

    def _in_home(self, path: str) -> Iterator[bytes]:
        """The installed text, for a value that the user has deleted, and then the live one."""
        home, path = self._visit.home, self._visit.into + path
        entry = home.install.files.get(path) if home.install else None
        if entry:
            yield entry.shipped.read()
        if isinstance(live := home.read(path), File):
            yield live.data


def _is_left_out(path: str) -> bool:
    return is_reserved(path) or is_cache(path)


def _what_is_stored(command: Command, recorded: str) -> Iterator[str]:
    yield f"The record, which may be committed, holds this command: {recorded}"
    if command.typed_secrets:
        yield (
            f"What may be a secret is left out: set {', '.join(command.typed_secrets)} for the "
            "next release, or write a word that is no secret as {public:WORD}."
        )
    if recorded != command.text:
        yield (
            f"{LOCAL_WORD} is a word that only this machine keeps. To share it with your other "
            "machines, write it as {public:WORD}."
        )


def _notes(kept: Kept) -> Iterator[str]:
    if outside := a_few(kept.outside):
        yield f"The installer also writes outside the home, and mosaic does not: {outside}."
    if kept.fleeting:
        yield f"Left out, since the installer names them anew on each run: {a_few(kept.fleeting)}."
    if kept.links:
        yield f"Left out, since they are links to files elsewhere: {a_few(kept.links)}."
    if kept.needs_source:
        yield (
            "The installer wrote the place of its own files, which mosaic does not keep, into "
            f"{a_few(kept.needs_source)}. The source's name stands there instead: check it."
        )
