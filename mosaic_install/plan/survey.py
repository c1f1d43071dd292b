"""A home's files beside the texts that the known releases shipped."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from mosaic_install.home.files import Blob
from mosaic_install.merge.text import canonical
from mosaic_install.plan.ancestry import Ancestry
from mosaic_install.plan.recognition import Recognition, recognise
from mosaic_install.release.release import Shipped

Files = Mapping[str, Shipped]


class Survey:
    """`releases` are oldest first, as they were filled in for this home."""

    def __init__(self, live: Mapping[str, bytes], releases: Sequence[Files]) -> None:
        self.releases = releases
        self.unedited: dict[str, Mapping[int, Blob]] = {}
        """For each file that is just a shipped text, the releases that shipped it."""
        self.edited: dict[str, Ancestry] = {}
        for path, data in live.items():
            texts = {n: files[path].blob for n, files in enumerate(releases) if path in files}
            if same := self._same(data, texts):
                self.unedited[path] = same
            else:
                self.edited[path] = Ancestry(data, texts)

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

        voters = self.unedited.keys() & set().union(*shipped)
        complete = {release for release in range(len(shipped)) if self._has_all(shipped[release])}
        matches = (
            frozenset(self.unedited[path])
            for path in voters
            if not self._is_left_behind(path, max(complete, default=0), shipped)
        )
        return recognise(matches, unmatched, shipped, distance)

    def bases(self, path: str, home: Recognition) -> tuple[list[Blob], bool]:
        """An edited file's plausible bases, and whether the true one is sure to be among them."""
        file = self.edited[path]
        bases = file.plausible(home)
        if any(side not in file.texts and bases[0] not in self._texts[side] for side in home.gap):
            return bases, False
        if home.older == "likely" and not self.unedited:
            return bases, False
        if home.older == "no" or file.texts[min(file.texts)] not in bases:
            return bases, True
        # An older text would show as lines that the file lacks, where the text changes at all.
        steady = len(file.texts) > 1 and len(set(file.texts.values())) == 1
        return bases, home.older == "perhaps" and (steady or file.holds_all(bases[0]))

    def _has_all(self, paths: set[str]) -> bool:
        return all(path in self.unedited or path in self.edited for path in paths)

    def _is_left_behind(self, path: str, complete: int, shipped: Sequence[set[str]]) -> bool:
        """Whether an installer that never deletes has put a whole later release over this file."""
        last = max(release for release, paths in enumerate(shipped) if path in paths)
        return last < complete and bool(shipped[complete] - shipped[last])

    def _same(self, data: bytes, texts: Mapping[int, Blob]) -> dict[int, Blob]:
        """The releases with this very text: at its path, or at another if they lack that path."""
        live = Blob.of(data)
        if live not in texts.values():
            form = canonical(data)
            alike = (
                text for text in dict.fromkeys(texts.values()) if canonical(text.read()) == form
            )
            live = next(alike, None) or Blob.of(form)
        same = {release: live for release, text in texts.items() if text == live}
        if data.strip():
            elsewhere = (n for n in range(len(self.releases)) if n not in texts)
            same |= {release: live for release in elsewhere if live in self._texts[release]}
        return same

    @cached_property
    def _texts(self) -> list[set[Blob]]:
        return [{file.blob for file in files.values()} for files in self.releases]
