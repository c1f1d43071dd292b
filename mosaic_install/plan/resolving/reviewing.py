"""Carrying out what the user has marked on the checklist."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.checklist import Listed, left_in_place, listed, within
from mosaic_install.home.files import Blob, File
from mosaic_install.home.items import OpenItem
from mosaic_install.home.paths import CHECKLIST, REVIEW
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.farm import follow_move
from mosaic_install.plan.keeping.parking import unpark
from mosaic_install.plan.keeping.privacy import confine, exposing, hand_over, why_exposed
from mosaic_install.plan.lifting.addresses import title_of
from mosaic_install.plan.lifting.rendering import excerpt
from mosaic_install.plan.lifting.unreviewed import without
from mosaic_install.plan.migration.callers import name_callers
from mosaic_install.plan.migration.mentions import follow_moves, update_mentions
from mosaic_install.plan.model import Action, FileReport
from mosaic_install.plan.resolving.carrying import keep_blocks
from mosaic_install.plan.resolving.checklist import Point, groups, numbered, overrides_for, rules_of
from mosaic_install.text.encoding import encode

Verdicts = Mapping[Point, bool]
"""Whether each point is kept. One that is absent waits."""


class Marks(NamedTuple):
    """Numbers on the checklist. A mark holds for all under it that has none of its own."""

    keep: tuple[str, ...]
    drop: tuple[str, ...]


def review(draft: Draft, item: OpenItem, choice: object) -> None:
    files = within(listed(draft), item.path)
    points = dict(numbered(groups(draft, files)))
    if isinstance(choice, Marks):
        verdicts = _marked(points, choice)
    else:
        verdicts = _all_alike(draft, item, list(points.values()), choice)
    by_file: dict[Listed, dict[Point, bool]] = {}
    for point, is_kept in verdicts.items():
        by_file.setdefault(point.file, {})[point] = is_kept

    moves, receivers = {}, set()
    for file, own in by_file.items():
        if Point(file) not in own:
            receivers.add(_sort_rules(draft, file, own))
        elif not own[Point(file)]:
            _drop_file(draft, file)
        elif place := _keep_file(draft, file):
            moves[file.path] = place
    settled = {file.path for file in by_file}
    waiting = {path: to for path, to in left_in_place(draft).items() if path not in settled}
    draft.write_json(CHECKLIST, waiting)
    update_mentions(draft, list(moves.items()))
    for overrides in sorted(filter(None, receivers)):
        follow_moves(draft, overrides)
    name_callers(draft, {path: moves.get(path, path) for path in sorted(settled)})


def unread(item: OpenItem) -> MosaicError:
    return MosaicError(
        "needs-review",
        f"The text of {item.path} may hold repealed rules, so it is not kept unread. Go "
        f"through it with `{item.next}`, or name one file with --mine or --new.",
    )


def _marked(points: Mapping[str, Point], marks: Marks) -> Verdicts:
    marked = dict.fromkeys(marks.drop, False) | dict.fromkeys(marks.keep, True)
    verdicts = {}
    for number, point in points.items():
        while number and number not in marked:
            number = number.rpartition(".")[0]
        if number:
            verdicts[point] = marked[number]
    return verdicts


def _all_alike(draft: Draft, item: OpenItem, points: Sequence[Point], choice: object) -> Verdicts:
    """One word never makes the text of several files the user's own, nor deletes, unless they are
    named, the files that may be theirs alone."""
    files = {point.file for point in points}
    kinds = {file.kind for file in files}
    is_named = {file.path for file in files} == {item.path}
    if choice == "mine" and (is_named or kinds == {"leftover"}):
        return dict.fromkeys(points, True)
    if choice == "done" and is_named and kinds == {"parked"}:
        return dict.fromkeys(points, False)
    if choice != "new":
        raise unread(item)
    if item.path != REVIEW or "stranded" not in kinds:
        return dict.fromkeys(points, False)
    draft.notes.append(
        f"The files that may be yours alone are not dropped unread. See them with `{item.next}`."
    )
    return {point: False for point in points if point.file.kind != "stranded"}


def _sort_rules(draft: Draft, file: Listed, verdicts: Verdicts) -> str | None:
    """Returns the overrides file, if it gains anything."""
    overrides, (blocks, rules) = overrides_for(draft, file), rules_of(draft, file)
    assert overrides and file.belongs_at
    decided = {point.rule.block: is_kept for point, is_kept in verdicts.items() if point.rule}
    kept = [block for block, is_kept in decided.items() if is_kept]
    dropped = [block for block, is_kept in decided.items() if not is_kept]
    counts = [f"{len(dropped)} dropped"] if dropped else []
    if kept:
        keep_blocks(draft, file.path, file.belongs_at, overrides, blocks, kept)
        counts.insert(0, f"{len(kept)} kept in {overrides}")
    draft.note_ancestor(file.path, Blob.of(excerpt(blocks, dropped).encode()))
    if waiting := len(rules) - len(decided):
        draft.write(file.path, encode(without(blocks, decided), draft.data(file.path) or b""))
        counts.append(f"{waiting} still to review")
    else:
        if title := title_of(blocks):
            draft.waive(file.path, title.text)
        unpark(draft, file.path)
    action: Action = "update" if waiting else "remove"
    _tell(draft, file.path, action, f"Rules: {'; '.join(counts)}.")
    return overrides if kept else None


def _drop_file(draft: Draft, file: Listed) -> None:
    draft.waive(file.path)
    unpark(draft, file.path)
    _tell(draft, file.path, "remove", "You dropped it.")


def _keep_file(draft: Draft, file: Listed) -> str | None:
    """Returns its new path, if text that points to it has to follow."""
    if file.kind == "leftover":
        _tell(draft, file.path, "keep", "It stays, as a file of your own.")
        return None
    if overrides_for(draft, file):
        unpark(draft, file.path)
        _tell(draft, file.path, "remove", "The release has all its rules.")
        return None
    place = file.origin if file.kind == "parked" else file.belongs_at
    assert place
    if draft.read(place):
        raise MosaicError(
            "blocked", f"{file.path} would go to {place}, which is taken. Rename one of the two."
        )
    if file.kind == "parked":
        draft.put(place, File(draft.data(file.path) or b"", draft.new_mode()))
        hand_over(draft, file.path, place)
        unpark(draft, file.path)
    elif cause := why_exposed(draft, file.path, place):
        raise exposing(cause, place)
    else:
        follow_move(draft, file.path, place)
        draft.move(file.path, place)
        confine(draft, file.path, place, moved=True)
    reason = f"It is your own now, in {os.path.dirname(place) or '.'}/."
    draft.report(FileReport(place, "user", "move", reason, file.path, yours=True))
    return place if file.kind == "stranded" else None


def _tell(draft: Draft, path: str, action: Action, reason: str) -> None:
    draft.report(FileReport(path, "user", action, reason, yours=True))
