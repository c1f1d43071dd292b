"""What resolving a conflict would have written, had the user only taken sides.

The rest is what they typed. A rollback carries that back like any later edit, so the release's
other changes to the file do not stay with it.
"""

import re
from collections.abc import Iterable, Iterator

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File
from mosaic_install.home.items import open_item
from mosaic_install.merge.three_way import Merged, Pick, saved_like
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.resolving.cases import case_of, differences
from mosaic_install.plan.undo.carry import lines_in, lines_of
from mosaic_install.plan.undo.changes import RunChanges


def with_typing_as_edits(run: RunChanges, started: Draft) -> RunChanges:
    """`started` has the record that the run started from."""
    files, typed = dict(run.files), set(run.typed)
    for path in run.typed.difference(run.moves, run.moves.values()):
        _, before, after = files[path]
        if before and after and (sides := _merge_shown(started, path, before)):
            untyped = after._replace(data=_with_sides_taken(sides, after))
            files[path] = files[path]._replace(after=untyped)
            typed.remove(path)
    return run._replace(files=files, typed=frozenset(typed))


def _merge_shown(started: Draft, path: str, before: File) -> Merged | None:
    """The merge that the user had before them, if the file waited for one."""
    entry = started.record.entry(path)
    if not (entry and entry.waiting):
        return None
    then = Draft(started)
    then.put(path, before)
    kind = "conflict" if entry.base and not entry.guessed else "unknown-base"
    with then.focused(then.record.holder(path)):
        try:
            return differences(case_of(then, open_item(then, path, kind, "", path)))
        except MosaicError:  # something stands in the file's place now
            return None


def _with_sides_taken(sides: Merged, written: File) -> bytes:
    picks = list(_picks_in(sides, lines_in(written)))
    try:
        return sides.pick(picks)
    except MosaicError:  # an editor can put together what `resolve` would not
        texts = [
            {"mine": each.mine, "new": each.new, "both": each.mine + each.new}[pick]
            for each, pick in zip(sides.conflicts, picks, strict=True)
        ]
        return saved_like(sides.filled(texts), written.data)


def _picks_in(sides: Merged, written: set[str]) -> Iterator[Pick]:
    """The side of each conflict that some lines show. In doubt they reword the user's."""
    users, releases = (lines_in(File(data, 0)) for data in sides.versions[1:3])
    typed_words = _words(written - users - releases)
    for conflict in sides.conflicts:
        mine, new = lines_of(conflict.mine) - releases, lines_of(conflict.new) - users
        has_mine = not mine.isdisjoint(written)
        if 2 * len(new & written) > len(new):
            yield "both" if has_mine else "new"
        elif mine and not (new or has_mine or typed_words & _words(mine)):
            yield "new"  # which only removes lines
        else:
            yield "mine"


def _words(lines: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(lines)))
