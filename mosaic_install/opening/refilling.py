"""Completing a framework's committed record with what git was not given.

The answers come from this machine's copy or, in a clone or after another clone has changed one,
from the files that show them. The committed templates are then filled in again.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from mosaic_install.home.codec.record import UNFILLED
from mosaic_install.home.codec.shared import (
    Shared,
    answered,
    install_path,
    shared_manifest,
    shared_row,
)
from mosaic_install.home.files import Blob, File, LocalText, digest
from mosaic_install.home.ignored import ignored_among, is_tracked
from mosaic_install.home.paths import OWN_FOLDER
from mosaic_install.home.record import LOCAL_MARK, MARK_LENGTH, Entry, Install, Level
from mosaic_install.home.unknown import (
    REMARK,
    UNKNOWN_TEXT,
    Shape,
    is_unknown,
    unknown_answer,
)
from mosaic_install.home.view import Home
from mosaic_install.release.blanks import with_blanks_filled
from mosaic_install.release.filled import is_doubtful, sightings_in
from mosaic_install.release.manifest import Manifest, Rule, parse
from mosaic_install.release.moves import after_moves, stated_moves
from mosaic_install.release.release import Release, Shipped
from mosaic_install.release.templates import PLACEHOLDER, render
from mosaic_install.release.tree import FolderTree
from mosaic_install.text.encoding import decode

_ENDS: Mapping[Shape, str] = {"word": r"\s", "words": REMARK}
_ANCHOR = 80
"""How many characters on each side of an answer of several lines show where it is."""


class _Sighting(NamedTuple):
    answer: str
    path: str
    line: str
    entry: Entry


def completed(home: Home, shared: Shared, local: Install | None) -> Install:
    return _Refill(home, shared, local).completed()


class _Refill:
    def __init__(self, home: Home, shared: Shared, local: Install | None) -> None:
        self._home, self._install, self._answered = home, shared.install, shared.answered
        self._local = local
        self._known = local.answers if local else {}
        before, now = local.revisions if local else {}, shared.install.revisions
        self._revised = {key for key in {*before, *now} if before.get(key) != now.get(key)}

    def completed(self) -> Install:
        def table(rows: Mapping[str, Entry], own: Mapping[str, Entry]) -> dict[str, Entry]:
            return {path: self._entry(path, row, own.get(path)) for path, row in rows.items()}

        install, local = self._install, self._local
        is_same_release = local and local.version == install.version and self._has_same_rules
        own = self._own_files()
        retired = table(install.retired, local.retired if local else {})
        whole = install._replace(
            answers=self._answers,
            former_secrets=local.secrets_besides(self._current_secrets) if local else {},
            doubted=self._doubted,
            ignored_level=self._ignored_level(),
            manifest=local.manifest if local and is_same_release else install.manifest,
            files=table(install.files, own) | self._awaited(own),
            retired=retired | self._left_behind(own),
            withheld=table(install.withheld, local.withheld if local else {}),
        )
        return whole._replace(former_paths=local.former_paths).following(local) if local else whole

    @property
    def _current_secrets(self) -> dict[str, str]:
        return {key: each for key, each in self._answers.items() if key in self._manifest.secrets}

    @cached_property
    def _has_same_rules(self) -> bool:
        return bool(self._local and shared_manifest(self._local.manifest) == self._install.manifest)

    def _ignored_level(self) -> Level | None:
        """A pull brings no migration to an ignored file, and takes none back."""
        if not self._local:
            return None
        level, pulled = self._local.ignored_level or self._local.level, self._install.level
        if level.layers == pulled.layers:
            return None
        from mosaic_install.opening.pulled_steps import changes_mentions

        # Mentions lie in the user's own files too, which no row can mark as ignored.
        has_ignored = any(row.ignored for row in self._install.files.values())
        return level if has_ignored or changes_mentions(level, pulled) else None

    # The entries.

    def _own_files(self) -> Mapping[str, Entry]:
        """This machine's entries. Another clone's move has not reached an ignored file."""
        own, rows = dict(self._local.files if self._local else {}), self._install.files
        moves = stated_moves(self._install.moved)
        for old in sorted(own.keys() - rows.keys()):
            path, place = after_moves(old, moves), own[old].lies_at or old
            is_left_behind = path in rows and rows[path].ignored and path not in own
            if is_left_behind and self._home.has(place) and not self._home.read(path):
                own[path] = own.pop(old)._replace(lies_at=place)
        return own

    def _left_behind(self, own: Mapping[str, Entry]) -> dict[str, Entry]:
        """Ignored files that another clone has dropped or renamed. The next upgrade tells which."""
        rows, found = self._install.files, {}
        for path, entry in {**(self._local.retired if self._local else {}), **own}.items():
            place, base = entry.lies_at or path, entry.base
            if path in rows or place in rows or base in (None, UNKNOWN_TEXT):
                continue
            # A file that holds a secret is ignored before its row records that.
            is_ignored = entry.ignored or (entry.closed and not is_tracked(self._home, place))
            if is_ignored and base and self._is_at_hand(base) and self._home.has(place):
                found[place] = Entry(entry.owner, base, base, entry.executable, ignored=True)
        return found

    def _awaited(self, own: Mapping[str, Entry]) -> dict[str, Entry]:
        """Ignored files that this machine has never had. Nobody has deleted them here."""
        absent = {
            path: row
            for path, row in self._install.files.items()
            if (path not in own or own[path].is_awaited) and self._home.read(path) is None
        }
        # A file may have come to be ignored since the record was written. One that the framework
        # owns comes back in any case.
        unmarked = [path for path, row in absent.items() if not (row.ignored or row.replaced)]
        ignored = (ignored_among(self._home, unmarked) if unmarked else None) or set()
        return {
            path: row._replace(shipped=UNKNOWN_TEXT, base=None, ignored=True)
            for path, row in absent.items()
            if row.ignored or path in ignored
        }

    def _entry(self, path: str, row: Entry, own: Entry | None) -> Entry:
        if row.is_plain and own in (None, row):
            return row
        if own and own.shipped == UNKNOWN_TEXT:
            own = None
        if not row.shipped.shareable:
            return self._uncommitted(path, row, own)
        if own and self._is_filled_alike and shared_row(own) == shared_row(row):
            return own
        shipped = self._text(path, row, row.shipped, own)
        base = shipped if row.base == row.shipped else row.base
        entry = row._replace(shipped=shipped, base=base and self._text(path, row, base, own))
        if own is None:
            return entry
        yours = (*row.yours, *(mark for mark in own.yours if mark.startswith(LOCAL_MARK)))
        return entry._replace(past=self._past(path, entry, own), yours=tuple(sorted(yours)))

    def _uncommitted(self, path: str, row: Entry, own: Entry | None) -> Entry:
        """A pull does not reach such a file, so it stands where this machine left it."""
        if own and all(map(self._is_at_hand, own.texts())):
            return own._replace(owner=row.owner, overrides=row.overrides, ignored=row.ignored)
        is_here = self._home.read(path) is not None
        return row._replace(
            shipped=UNKNOWN_TEXT, base=None if is_here else UNKNOWN_TEXT, guessed=is_here
        )

    def _is_at_hand(self, text: Blob) -> bool:
        return text.fetch != self._home.bases.read or self._home.bases.has(text.digest)

    def _past(self, path: str, entry: Entry, own: Entry) -> tuple[str, ...]:
        if entry.owner == "user":
            return ()
        past, current = {*own.past, own.shipped.digest[:MARK_LENGTH]}, [entry.shipped.digest]
        if entry.shipped == own.shipped and own.waiting and not entry.waiting:
            current.append(digest(self._live(path, entry)))  # another clone chose this text
        return tuple(sorted(past - {each[:MARK_LENGTH] for each in current}))

    def _text(self, path: str, row: Entry, text: Blob, own: Entry | None) -> Blob:
        if not text.digest.startswith(UNFILLED) or text.shareable is None:
            return text
        for kept in (own.shipped, own.base) if own and self._is_filled_alike else ():
            if isinstance(kept, LocalText) and kept.shareable == text.shareable:
                return kept
        release = self._release(path, row, text.shareable)
        answers = {**self._stand_ins(release, path), **self._answers, "home": self._root}
        return LocalText.made(
            render(release, answers, refuse=False)[path].blob.read(), text.shareable
        )

    @cached_property
    def _is_filled_alike(self) -> bool:
        return not self._revised and self._known == self._answers

    # The answers.

    @cached_property
    def _answers(self) -> dict[str, str]:
        answers = {}
        for question in self._manifest.questions:
            key = question.key
            if question.detect and (found := self._answer(key, "words")) is not None:
                answers[key] = found
            elif question.default is not None and not question.detect:
                answers[key] = question.default
        was_answered = {*answered(self._local), *self._local.pinned} if self._local else set()
        for key, shape in self._answered.items():
            found = self._answer(key, shape, is_known=key in was_answered)
            answers[key] = unknown_answer(key, shape) if found is None else found
        return answers

    def _answer(self, key: str, shape: Shape, is_known: bool = True) -> str | None:
        known = self._known.get(key) if is_known else None
        if known is not None and is_unknown(known):
            known = None
        if known is not None and key not in self._revised:
            return known
        seen = [
            each._replace(answer=re.split(_ENDS[shape], each.answer)[0]) if shape in _ENDS else each
            for each in self._sightings[key]
            if (shape == "lines") == ("\n" in each.answer) and each.answer != known
        ]
        # A user's file may show an older answer, and a framework's is seldom edited.
        seen = [each for each in seen if each.entry.owner != "user"] or seen
        votes = Counter(each.answer for each in seen)
        unedited = {each.answer for each in seen if each.entry.replaced}
        known = self._renamed.get(key, known)
        return min(votes, key=lambda a: (-votes[a], a not in unedited, len(a), a), default=known)

    @cached_property
    def _renamed(self) -> Mapping[str, str]:
        """This machine's answers under their new keys. They count where no file shows another."""
        if not self._local or self._local.level.layers == self._install.level.layers:
            return {}
        from mosaic_install.opening.pulled_steps import renamed_answers

        return renamed_answers(self._local, self._install.level)

    @property
    def _doubted(self) -> dict[str, str]:
        doubted = dict(self._local.doubted if self._local else {})
        for question in self._manifest.questions:
            key, answer = question.key, self._answers.get(question.key, "")
            is_known = answer in (self._known.get(key), self._renamed.get(key))
            is_read = not is_known and is_doubtful(answer, question)
            if is_read and sum(each.answer.startswith(answer) for each in self._sightings[key]) < 2:
                doubted[answer] = key
        return doubted

    @cached_property
    def _root(self) -> str:
        """The home that the files name. One line that names another place is an edit."""
        root, folder = self._home.root, self._install.parts.into.rstrip("/")
        seen = defaultdict(list)
        for each in self._sightings["home"]:
            if each.entry.owner != "user" and re.fullmatch(r"(?:~|[A-Za-z]:)?[/\\].*", each.answer):
                seen[each.answer.removesuffix(os.sep + folder if folder else "")].append(each)
        place = max(seen, key=lambda place: (len(seen[place]), place == root), default=root)
        is_home = (
            len(seen[place]) > 1
            or os.path.basename(place) == os.path.basename(root)
            or os.path.isdir(os.path.join(place, OWN_FOLDER))
            or (all(each.entry.replaced for each in seen[place]) and not re.search(REMARK, place))
        )
        return place if is_home else root

    @cached_property
    def _sightings(self) -> Mapping[str, list[_Sighting]]:
        found: dict[str, list[_Sighting]] = defaultdict(list)
        for path, entry in {**self._install.retired, **self._install.files}.items():
            text = entry.base or entry.shipped
            if isinstance(text, LocalText) and text.shareable and (live := self._live(path, entry)):
                release = self._release(path, entry, text.shareable)
                seen = [*sightings_in(release, path, live, self._home.root)]
                if "lines" in self._answered.values():
                    seen += self._long_sightings(release, path, decode(live) or "")
                for key, answer, line in dict.fromkeys(seen):
                    found[key].append(_Sighting(answer, path, line, entry))
        return found

    def _long_sightings(
        self, release: Release, path: str, live: str
    ) -> Iterator[tuple[str, str, str]]:
        """Answers of several lines, each between the template's own text on either side."""
        filled = render(release, self._stand_ins(release, path), refuse=False)[path].blob.read()
        pieces = re.split(r"mosaic_unknown_word_(\w+?)_x_", decode(filled) or "")
        for before, key, after in zip(pieces[:-1:2], pieces[1::2], pieces[2::2], strict=True):
            start = re.search(r".*\n*\Z", before[-_ANCHOR:])
            end = re.match(r"\n*.*", after[:_ANCHOR])
            assert start and end
            ending = re.escape(end[0]) + ("" if end[0].strip() else r"\Z")
            opening = re.escape(start[0]) if start[0] else r"\A"
            if found := re.search(f"{opening}(.*?){ending}", live, re.DOTALL):
                yield key, found[1], found[0]

    # Rendering without the source.

    @cached_property
    def _manifest(self) -> Manifest:
        where = self._home.place(install_path(self._install.name or ""))
        manifest = parse(self._install.manifest, f"the manifest in {where}")
        return manifest.under(self._install.parts.into)

    def _release(self, path: str, entry: Entry, template: Blob) -> Release:
        """A release of this one file."""
        manifest, is_template = self._manifest, True
        if "run" in self._install.source:
            live = self._live(path, entry)
            template = Blob.of(with_blanks_filled(template.read(), live, self._home.root))
        if manifest.replace or "run" in self._install.source:  # which fill in any file
            closest = manifest.rule_for(path)
            is_template = bool(closest and closest.template)
        rule = Rule(path, path, entry.owner, None, None, is_template, ())
        files = {path: Shipped(template, entry.executable, rule)}
        return Release(self._install.version, manifest, files, FolderTree(self._home.root))

    def _stand_ins(self, release: Release, path: str) -> dict[str, str]:
        """One for each key that the file may use, since its release may have asked others."""
        texts = (decode(release.files[path].blob.read()) or "", *release.manifest.replace.values())
        keys = (found[1] for text in texts for found in PLACEHOLDER.finditer(text))
        return {key: unknown_answer(key) for key in keys}

    def _live(self, path: str, entry: Entry) -> bytes:
        node = self._home.read(entry.lies_at or path)
        return node.data if isinstance(node, File) else b""
