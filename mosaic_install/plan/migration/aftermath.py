"""The part of a migration that needs the final layout."""

from collections.abc import Sequence

from mosaic_install.home.ignored import ignored_among
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.migration.callers import name_callers
from mosaic_install.plan.migration.enrolling import enrol
from mosaic_install.plan.migration.letter_case import near_misses
from mosaic_install.plan.migration.mentions import update_mentions, users_files, users_text
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.per_file.route import Route
from mosaic_install.release.migrations import Step

_MOST_LISTED = 50


def follow_mentions(draft: Draft, steps: Sequence[Step], lagged: Sequence[Step] | None) -> None:
    """`lagged` are due in the files that git ignores, if those stand apart from the rest."""
    if lagged is None:
        _take_steps(draft, steps, None)
        return
    paths = users_text(draft)
    ignored = ignored_among(draft, paths) or set()
    _take_steps(draft, steps, [path for path in paths if path not in ignored])
    _take_steps(draft, lagged, sorted(ignored))


def _take_steps(draft: Draft, steps: Sequence[Step], paths: Sequence[str] | None) -> None:
    moves = [(step.old, step.new) for step in steps if step.do == "rewrite-path"]
    words = [(step.old, step.new) for step in steps if step.do == "rename-clause"]
    update_mentions(draft, moves, words, paths)


def complete(draft: Draft, steps: Sequence[Step], routes: Sequence[Route]) -> None:
    install = draft.installed()
    routed = {route.origin for route in routes}
    written = {change.path for change in draft.changes()}
    callers = name_callers(draft, {route.origin: route.path for route in routes})
    is_legacy = draft.home.install is None and draft.manifest.legacy is not None
    enrolled = enrol(draft, routes) if is_legacy else set()
    known = {*install.files, *routed, *written, *enrolled, *callers}
    for step in steps:
        if step.do in ("move", "remove") and step.old.endswith("/"):
            _report_own_files(draft, step, known)
    for path, twin in near_misses(draft, {*install.files, *(step.old for step in steps)}):
        reason = f"It is not read, since its name is not {twin}. Move your text out of it."
        draft.report(FileReport(path, "user", "keep", reason, yours=True))
    # A migration's snapshot holds the whole home as it was, and not only what changes.
    stamps = (layer.stamp for layer in draft.manifest.layers)
    managed = {*install.files, *routed, *stamps, *users_files(draft)}
    draft.preserve |= set(filter(draft.home.has, managed))


def _report_own_files(draft: Draft, step: Step, known: set[str]) -> None:
    """Name the user's own files in a folder that the framework has left."""
    paths = [
        path
        for path in draft.walk(step.old.removesuffix("/"))
        if path not in known and not draft.record.entry(path)
        if not (step.new and draft.same_place(path, step.follow(path) or ""))
    ]
    change = f"moved to {step.new}" if step.new else "are retired"
    if len(paths) > _MOST_LISTED:
        draft.notes.append(
            f"Your {len(paths)} files in {step.old} stay. The shipped ones {change}."
        )
        return
    for path in paths:
        reason = f"Your own file, so it stays. The shipped files beside it {change}."
        draft.report(FileReport(path, "user", "keep", reason, yours=True))
