"""The old release's files that an adoption passed over, since it did not know that release."""

from collections.abc import Mapping, Sequence

from mosaic_install.home.edited import is_unedited
from mosaic_install.home.files import File
from mosaic_install.home.record import Entry
from mosaic_install.plan.adoption.survey import Files, survey_of
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.custody import is_closed
from mosaic_install.plan.lineage.renames import follow_renames
from mosaic_install.plan.merging.sharing import is_shared
from mosaic_install.plan.per_file.route import aliases, first_entry
from mosaic_install.plan.standing import Standing
from mosaic_install.release.manifest import is_under
from mosaic_install.release.moves import after_moves, stated_moves
from mosaic_install.sources.source import Source


def find_remnants(draft: Draft, releases: Sequence[Files]) -> dict[str, bytes]:
    """The files with a shipped text in them, at paths that no record has or had."""
    spoken_for = set(draft.installed().former_paths or ())
    spoken_for.update(*(install.paths for install in draft.record.installs.values()))
    found = formerly_shipped(draft, sorted(set().union(*releases) - spoken_for), releases)
    twins = aliases(draft, found, spoken_for)
    return {path: data for path, data in found.items() if path not in twins}


def formerly_shipped(
    draft: Draft, paths: Sequence[str], releases: Sequence[Files]
) -> dict[str, bytes]:
    """Those of these files that are, or resemble, a text shipped at their path."""
    survey = survey_of(draft, paths, releases)
    alike = (path for path, file in survey.edited.items() if file.resembles_any())
    return {path: draft.data(path) or b"" for path in (*survey.unedited, *alike)}


def with_remnants(
    draft: Draft, standing: Standing, remnants: Mapping[str, Entry], origin: Files, source: Source
) -> Standing:
    """Enter the remnants. One that was renamed replaces the fresh copy at its new path.

    Where the user has touched that copy, the remnant counts as a file that the release drops.
    """
    if not remnants:
        return standing
    draft.notes.append("Adopted the files that an earlier release left in the home.")
    # Like any file that has waited, they may have missed a migration's steps.
    standing = standing.with_entries({p: e._replace(waiting=True) for p, e in remnants.items()})
    renames = {}
    for path, entry in _as_first_adopted(draft, remnants, origin, source).files.items():
        if entry.lies_at and entry.lies_at in remnants and _can_replace(draft, entry.lies_at, path):
            draft.remove(path)
            renames[entry.lies_at] = path
    return standing.renamed(renames)


def _as_first_adopted(
    draft: Draft, remnants: Mapping[str, Entry], origin: Files, source: Source
) -> Standing:
    """The home's own release, with each file headed for its path in the installed one."""
    install = draft.installed()
    files = {path: first_entry(path, file) for path, file in origin.items()} | dict(remnants)
    moves = stated_moves(install.moved)
    moved = {path: to for path in sorted(files) if (to := after_moves(path, moves)) not in files}
    standing = Standing(files=files).renamed(moved)
    removed = tuple(path for path, to in install.moved.items() if to is None)
    successors = dict.fromkeys(path for path in standing.files if is_under(path, removed))
    installed = {path: entry.shipped for path, entry in install.files.items()}
    return follow_renames(draft, standing._replace(successors=successors), installed, source.past)


def _can_replace(draft: Draft, remnant: str, path: str) -> bool:
    """Whether the file at `path` is as it was installed, and this framework's alone."""
    entry, file = draft.installed().files.get(path), draft.read(path)
    if not (entry and entry.base and isinstance(file, File)) or entry.lies_at or file.link:
        return False
    if is_closed(draft, path) and not is_closed(draft, remnant):
        return False
    return is_unedited(entry, file.data) and not is_shared(draft, path, entry)
