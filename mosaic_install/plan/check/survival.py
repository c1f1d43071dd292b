"""Whether each statement that the user has in a file is still somewhere after a run.

It may be in its file at its address, in another file with its address, or given up.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from mosaic_install.home.files import Blob, File
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.plan.check.reading import Address, Reader, Said, containers, words
from mosaic_install.plan.check.subject import Subject
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Change
from mosaic_install.remembering import forget_old_pieces
from mosaic_install.text.formats import LINES, MARKDOWN, Format, is_prose
from mosaic_install.text.statements import HEADING
from mosaic_install.text.visible import missing_fence

Places = dict[str, list[Address]]
"""The addresses at which each text is said."""


class _Index:
    """Statements, each also at its address without any number of the outer headings."""

    def __init__(self, all_said: Iterable[Said]) -> None:
        self.texts: set[str] = set()
        self.below_any_headings: set[Said] = set()
        for address, text in all_said:
            self.texts.add(text)
            headings = len(list(takewhile(lambda part: part.startswith(HEADING), address)))
            self.below_any_headings.update((address[n:], text) for n in range(headings + 1))


class Survival:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.reader = Reader(draft.respellings)
        self._gained: dict[Format, _Index] = {}
        self._accounted_for: dict[Format, set[str]] = {}
        self._indexes: dict[tuple[str, Format], _Index] = {}

    def first_lost(self, subject: Subject) -> str | None:
        """The text of a statement that the draft would lose, if there is one."""
        forget_old_pieces()
        lost = None
        for form in self._readings(subject):
            lost = next(self._lost(subject, form), None)
            if lost is None:
                break
        return lost

    def _readings(self, subject: Subject) -> Iterator[Format]:
        """The ways to read a file, of which any will do."""
        path = subject.destination
        if os.path.isabs(path):  # another program's file, in which mosaic's text is set apart
            yield LINES
            return
        form = self.draft.format_of(path)
        texts = (subject.data, self._after(path), *(text.read() for text in subject.shipped_before))
        yield form if all(self.reader.parses(data, form) for data in texts if data) else LINES
        if form != MARKDOWN and is_prose(path):  # it merges by line, and is lifted as Markdown
            yield MARKDOWN
        if form == MARKDOWN and self._has_a_fence_mended(subject):  # what read as code is prose now
            yield LINES

    def _has_a_fence_mended(self, subject: Subject) -> bool:
        """Whether a merge closes a fence that the user's text left open."""
        entry = self.draft.record.entry(subject.destination)
        versions = (subject.data, self._after(subject.destination))
        was_open, is_open = (missing_fence(self.reader.text(data) or "") for data in versions)
        return bool(entry and not entry.replaced and was_open and not is_open)

    def _lost(self, subject: Subject, form: Format) -> Iterator[str]:
        versions = [subject.data, self._after(subject.destination)]
        if set(self.reader.said(versions[0], form)) <= set(self.reader.said(versions[1], form)):
            return
        before, after = (
            [text.read() for text in texts]
            for texts in (subject.shipped_before, subject.shipped_after)
        )
        titles = {self.reader.title(data, form) for data in (*versions, *before, *after)}
        mine, kept = (self.reader.untitled(data, form, titles) for data in versions)
        old = {said for data in before for said in self.reader.untitled(data, form, titles)}
        missing = set(mine).difference(kept, old)
        if not missing:
            return
        new = {said for data in after for said in self.reader.untitled(data, form, titles)}
        moves = _Moves(old, new, kept, is_merged=bool(after) and versions[1] not in after)
        for said in mine:
            if said in missing and not (
                moves.explain(said)
                or self._is_elsewhere(subject, said, form)
                or self._is_waived(subject, said)
                or self._is_undone(subject, said[1], form)
            ):
                yield said[1]

    def _is_elsewhere(self, subject: Subject, said: Said, form: Format) -> bool:
        lifted = (self._said_in(path, form) for path in subject.overrides)
        if any(said in each.below_any_headings for each in (*lifted, self._all_gained(form))):
            return True
        # Where a migration moves a section, the release has given it its new address.
        targets = self.draft.section_targets.get(subject.path, ())
        return any(said[1] in self._said_in(target, form).texts for target in targets)

    def _is_waived(self, subject: Subject, said: Said) -> bool:
        """Whether it touches a part that was given up, and has lost no word outside that part."""
        parts = self.draft.waivers.get(subject.path)
        if not parts:
            return False
        address, text = said
        given_up = words(
            self.reader.text("\n".join(filter(None, parts)).encode(errors="replace")) or ""
        )
        own = words(text) & words(self.reader.text(subject.data) or "")
        left = words(self.reader.text(self._after(subject.destination)) or "")
        touches = not own or not given_up.isdisjoint(own | words(" ".join(address[-1:])))
        stood_in_it = any(part and part <= given_up for part in map(words, address))
        return (touches or stood_in_it) and own <= given_up | left

    def _is_undone(self, subject: Subject, text: str, form: Format) -> bool:
        """Whether a run that is being taken back wrote this text here.

        Then that run made it up, or took it from one of its files, where it must be again.
        """
        runs = self.draft.undone
        written = (change.after for run in runs for change in run if change.path == subject.path)
        if text not in self._texts(written, form):
            return False
        if form not in self._accounted_for:
            paths = {
                change.path for run in runs for change in run if not is_bookkeeping(change.path)
            }
            restored = self._texts((File(self._after(path), 0) for path in paths), form)
            self._accounted_for[form] = restored.union(
                *(self._new_texts(run, form) for run in runs)
            )
        return text in self._accounted_for[form]

    def _new_texts(self, run: Sequence[Change], form: Format) -> set[str]:
        changes = [change for change in run if not is_bookkeeping(change.path)]
        after = self._texts((change.after for change in changes), form)
        return after - self._texts((change.before for change in changes), form)

    def _texts(self, files: Iterable[File | None], form: Format) -> set[str]:
        return {text for file in files if file for _, text in self.reader.said(file.data, form)}

    def _all_gained(self, form: Format) -> _Index:
        """What the run writes into any file that did not say it before, shipped text aside."""
        if form not in self._gained:
            gained: list[Said] = []
            for path, before, after in self.draft.changes():
                entry = self.draft.record.entry(path)
                if (
                    not after
                    or is_bookkeeping(path)
                    or (entry and entry.shipped == Blob.of(after.data))
                ):
                    continue
                had = set(self.reader.said(before.data, form)) if before else set()
                gained += (said for said in self.reader.said(after.data, form) if said not in had)
            self._gained[form] = _Index(gained)
        return self._gained[form]

    def _said_in(self, path: str, form: Format) -> _Index:
        if (path, form) not in self._indexes:
            self._indexes[path, form] = _Index(self.reader.said(self._after(path), form))
        return self._indexes[path, form]

    def _after(self, path: str) -> bytes:
        node = self.draft.read(path)
        return node.data if isinstance(node, File) else b""


class _Moves:
    """What one side moves takes the other side's changes along."""

    def __init__(self, old: set[Said], new: set[Said], kept: list[Said], is_merged: bool) -> None:
        self._kept_places = _by_text(kept)
        self._moved_by_release = containers(old) - containers(new)
        self._changed_by_release = {text for _, text in old - new} if is_merged else set()

    def explain(self, said: Said) -> bool:
        address, text = said
        if text in self._changed_by_release:  # the user only moved it, and the merge checks that
            return True
        for end in range(len(address), 0, -1):
            if address[:end] in self._moved_by_release:
                inner = address[end:]
                places = self._kept_places.get(text, ())
                return any(place[len(place) - len(inner) :] == inner for place in places)
        return False


def _by_text(all_said: Iterable[Said]) -> Places:
    places: Places = defaultdict(list)
    for address, text in all_said:
        places[text].append(address)
    return dict(places)
