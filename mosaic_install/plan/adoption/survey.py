"""A home's files beside the texts that the known releases shipped."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from mosaic_install.home.files import Blob, File
from mosaic_install.home.view import Home
from mosaic_install.plan.adoption.ancestry import Ancestry
from mosaic_install.plan.adoption.recognition import Recognition, recognise
from mosaic_install.release.release import Shipped
from mosaic_install.text.encoding import canonical

Files = Mapping[str, Shipped]
Texts = Mapping[int, Blob]
"""By release."""


class Survey:
    """`releases` are oldest first, as they were filled in for this home."""

    def __init__(self, live: Mapping[str, bytes], releases: Sequence[Files]) -> None:
        self.releases = releases
        self.unedited: dict[str, Texts] = {}
        """For each file that is just a text shipped at its path, the releases that shipped it."""
        self.edited: dict[str, Ancestry] = {}
        self.renamed: dict[str, Texts] = {}
        """The files that match no text shipped at their path, but one shipped at another."""
        for path, data in live.items():
            texts = {n: files[path].blob for n, files in enumerate(releases) if path in files}
            own = _as_shipped(data, texts)
            if own in texts.values():
                self.unedited[path] = {n: own for n, text in texts.items() if text == own}
                continue
            self.edited[path] = Ancestry(data, texts)
            holders = [n for n, held in enumerate(self._texts) if own in held and n not in texts]
            if holders and data.strip():
                self.renamed[path] = dict.fromkeys(holders, own)

    def recognise(self, whole_home: bool = True) -> Recognition:
        """The user's own files have no vote. In a part of a home, no file counts as missing."""
        shipped = [
            {path for path, file in files.items() if file.rule.owner != "user"}
            for files in self.releases
        ]

        def unmatched(release: int) -> int:
            paths = shipped[release] if whole_home else shipped[release] & self.edited.keys()
            return sum(release not in self.unedited.get(path, ()) for path in paths)

        def distance(release: int) -> int:
            lines = sum(file.distance(file.texts.get(release)) for file in self.edited.values())
            return lines + len(shipped[release].symmetric_difference(self.unedited))

        matches = self.unedited | self.renamed
        voters = (matches.keys() & set().union(*shipped)) - self._left_behind(shipped)
        ballots = (frozenset(matches[path]) for path in voters)
        return recognise(ballots, unmatched, shipped, distance)

    def unedited_text(self, path: str, vote: Recognition) -> Blob | None:
        """The shipped text that a file is. A renamed one counts only in an unknown release."""
        texts = self.unedited.get(path) or ({} if vote.sure else self.renamed.get(path, {}))
        return next(iter(texts.values()), None)

    def bases(self, path: str, vote: Recognition) -> tuple[list[Blob], bool]:
        """An edited file's plausible bases, and whether the true one is sure to be among them."""
        file = self.edited[path]
        bases = file.plausible(vote)
        if any(side not in file.texts and bases[0] not in self._texts[side] for side in vote.gap):
            return bases, False
        if vote.older == "likely" and not self.unedited:
            return bases, False
        if vote.older == "no" or file.texts[min(file.texts)] not in bases:
            return bases, True
        if vote.older == "likely" or len(self.releases) == 1:
            return bases, False
        # A file from before the oldest release would most likely lack some of that one's lines.
        return bases, file.holds_all(bases[0]) or all(bases[0] in held for held in self._texts)

    def support(self, release: int) -> int:
        """How many of the framework's files are this release's text, or nearest to it."""
        count = 0
        for path, (text, _, rule, _) in self.releases[release].items():
            if rule.owner == "user":
                continue
            if file := self.edited.get(path):
                least = min(map(file.distance, file.texts.values()))
                count += file.distance(text) == least and file.resembles(text)
            count += release in self.unedited.get(path, ())
        return count

    def _left_behind(self, shipped: Sequence[set[str]]) -> set[str]:
        """Retired files, where an installer that never deletes has put a later release beside."""
        present = self.unedited.keys() | self.edited.keys()
        whole = max((n for n, paths in enumerate(shipped) if paths <= present), default=0)
        earlier = (paths for paths in shipped[:whole] if not shipped[whole] <= paths)
        return set().union(*earlier).difference(*shipped[whole:])

    @cached_property
    def _texts(self) -> list[set[Blob]]:
        return [{file.blob for file in files.values()} for files in self.releases]


def survey_of(home: Home, paths: Iterable[str], rendered: Sequence[Files]) -> Survey:
    live = {path: node.data for path in paths if isinstance(node := home.read(path), File)}
    return Survey(live, rendered)


def _as_shipped(data: bytes, texts: Texts) -> Blob:
    """A live file as the shipped text that it is, however it was saved, else in its plain form."""
    if (exact := Blob.of(data)) in texts.values():
        return exact
    form = canonical(data)
    alike = (text for text in dict.fromkeys(texts.values()) if canonical(text.read()) == form)
    return next(alike, None) or Blob.of(form)
