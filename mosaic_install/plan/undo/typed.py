"""Which files got words that the user typed while resolving.

A snapshot does not say which words those are. So text counts as typed unless it can be traced to
what the run started from: the files that it replaced, the shipped texts, and their merges.
"""

import os
from collections.abc import Iterator

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File
from mosaic_install.home.items import OVERRIDES_TITLE, UNTITLED
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.home.record import Entry
from mosaic_install.merge.three_way import Side, merge
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.overrides import confirm_reworded
from mosaic_install.plan.undo.carry import lines_in
from mosaic_install.plan.undo.changes import RunChanges
from mosaic_install.text.encoding import decode
from mosaic_install.text.formats import Format
from mosaic_install.text.statements import statements

_SIDES: tuple[Side, ...] = ("mine", "new")


def typed_files(run: RunChanges, started: Draft) -> frozenset[str]:
    """`started` has the record that the run started from."""
    written = {
        change.path: change.after
        for change in run.files.values()
        if change.after and not (os.path.isabs(change.path) or is_bookkeeping(change.path))
    }
    installs = started.record.installs.values()
    files = {path: entry for install in installs for path, entry in install.files.items()}
    origins = {new: old for old, new in run.moves.items()}
    # Text may come from another file of the run, as when a copy is parked or put back.
    removed_lines = set()
    for change in run.files.values():
        removed_lines |= _wordings(change.before) - _wordings(change.after)
    lifted_from: dict[str, list[str]] = {}
    for path, entry in files.items():
        if entry.overrides in written:
            lifted_from.setdefault(entry.overrides, []).append(path)

    typed = set()
    for path, after in written.items():
        before = run.files[origins.get(path, path)].before
        form = started.format_of(path)
        sources = list(_sources(path, form, before, files.get(path)))
        unexplained = _wordings(after) - _wordings(*sources)
        if unexplained:
            is_typed = bool(unexplained - removed_lines - _headings(lifted_from.get(path, [])))
        else:
            is_typed = path in files and _is_rearranged(form, after, sources)
        if is_typed:
            typed.add(path)
    return frozenset(typed)


def _sources(path: str, form: Format, before: File | None, entry: Entry | None) -> Iterator[File]:
    """The file as it was, as it is shipped, and as each side's choice would merge the two."""
    if before:
        yield before
    if entry:
        yield File(entry.shipped.read(), 0)
    if before and entry and entry.base:
        merged = merge(entry.base.read(), before.data, entry.shipped.read(), path, form)
        for side in _SIDES:
            try:
                yield File(merged.pick([side] * len(merged.conflicts)), 0)
            except MosaicError:  # it would not parse, so `resolve` cannot have written it
                continue


def _wordings(*files: File | None) -> set[str]:
    """Their lines, less the marks that lifting and confirming change in a heading."""
    return {confirm_reworded(line).lstrip("# ") for line in lines_in(*files)}


def _headings(paths: list[str]) -> set[str]:
    """The headings that mosaic writes in the overrides file of these paths."""
    return {UNTITLED, *map(OVERRIDES_TITLE.format, paths)} if paths else set()


def _is_rearranged(form: Format, file: File, sources: list[File]) -> bool:
    """Whether a statement stands under another heading or key than in any source."""
    return not _placed(form, file) <= {each for s in sources for each in _placed(form, s)}


def _placed(form: Format, file: File) -> set[tuple[tuple[str, ...], str]]:
    found = statements(decode(file.data) or "", form) or ()
    return {(statement.address, statement.text) for statement in found}
