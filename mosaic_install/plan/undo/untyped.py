"""What resolving a conflict would have written, had the user only taken sides.

The rest is what they typed. A rollback carries that back like any later edit, so the release's
other changes to the file do not stay with it.
"""

from contextlib import suppress

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File
from mosaic_install.home.items import open_item
from mosaic_install.merge.three_way import Conflict, Merged, Pick
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.resolving.cases import case_of, differences
from mosaic_install.plan.undo.carry import lines_in
from mosaic_install.plan.undo.changes import RunChanges


def with_typing_as_edits(run: RunChanges, started: Draft) -> RunChanges:
    """`started` has the record that the run started from."""
    files, typed = dict(run.files), set(run.typed)
    for path in run.typed.difference(run.moves, run.moves.values()):
        _, before, after = files[path]
        if before and after and (sides := _sides(started, path, before)):
            data = _nearest(sides, lines_in(after))
            if data is not None:
                files[path] = files[path]._replace(after=after._replace(data=data))
                typed.remove(path)
    return run._replace(files=files, typed=frozenset(typed))


def _sides(started: Draft, path: str, before: File) -> Merged | None:
    """The merge that the user had before them, if the file waited for one."""
    entry = started.record.entry(path)
    if not (entry and entry.waiting):
        return None
    started.put(path, before)
    kind = "conflict" if entry.base and not entry.guessed else "unknown-base"
    with started.focused(started.record.holder(path)), suppress(MosaicError):
        return differences(case_of(started, open_item(started, path, kind, "", path)))
    return None


def _nearest(sides: Merged, written: set[str]) -> bytes | None:
    """The choice of sides that is nearest to these lines. Some mixes are refused."""
    picks = [_nearest_pick(conflict, written) for conflict in sides.conflicts]
    one_side_each: list[Pick] = ["mine" if pick == "both" else pick for pick in picks]
    all_mine: list[Pick] = ["mine"] * len(picks)
    for choice in (picks, one_side_each, all_mine):
        with suppress(MosaicError):
            return sides.pick(choice)
    return None


def _nearest_pick(conflict: Conflict, written: set[str]) -> Pick:
    mine, new = (
        {line.strip() for line in text.split("\n")} - {""} for text in (conflict.mine, conflict.new)
    )
    kept = written & (mine | new)
    lines: dict[Pick, set[str]] = {"mine": mine, "new": new, "both": mine | new}
    return min(lines, key=lambda pick: len(lines[pick] ^ kept))
