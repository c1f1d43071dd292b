"""The steps of a migration that come before any file is compared: they say where things go."""

from collections.abc import Mapping, Sequence

from mosaic_install.home.record import Entry
from mosaic_install.plan.adoption.adopt import unrecorded_entries
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.migration.sections import move_section
from mosaic_install.plan.per_file.facts import is_script
from mosaic_install.plan.standing import Standing
from mosaic_install.release.migrations import Step
from mosaic_install.release.release import Shipped
from mosaic_install.sources.source import Source


def rearrange(draft: Draft, standing: Standing, steps: Sequence[Step], source: Source) -> Standing:
    """Only `move-section` writes to the draft, since it changes the text that is compared later."""
    shipped = source.release.files
    if draft.home.install:  # a layer is behind, so files may still lie at its old paths
        found = unrecorded_entries(draft, standing, source, lambda path: _is_moved(path, steps))
        standing = standing.with_entries(found)
    for step in steps:
        match step.do:
            case "move":
                standing = _move(draft, standing, step, shipped)
            case "remove":
                standing = _remove(standing, step, shipped)
            case "move-section":
                standing = move_section(draft, standing, step)
            case "rename-answer" if step.old in standing.answers:
                answers = {**standing.answers, step.new: standing.answers[step.old]}
                defaulted = standing.defaulted - {step.new}
                defaulted |= {step.new} if step.old in defaulted else set()
                standing = standing._replace(answers=answers, defaulted=defaulted)
    return standing


def _is_moved(path: str, steps: Sequence[Step]) -> bool:
    return any(step.do in ("move", "remove") and step.follow(path) is not None for step in steps)


def _move(draft: Draft, standing: Standing, step: Step, shipped: Mapping[str, Shipped]) -> Standing:
    renames, successors = {}, dict(standing.successors)
    paths = standing.files if step.old.endswith("/") else standing.files.keys() & {step.old}
    moves = {old: new for old in paths if (new := step.follow(old))}
    for old, new in moves.items():
        there = standing.files.get(new)
        if not there and new in shipped and _is_unknown_script(draft, old, standing.files[old]):
            successors[old] = new  # it stays, since the scripts beside it may call it
        elif not there or not there.base or new in moves:
            renames[old] = new
        elif old in shipped:
            continue  # the home has both already, as the release does
        elif draft.has(there.lies_at or new):
            successors[old] = new
        else:
            renames[old] = new
    return standing.renamed(renames)._replace(successors=successors)


def _is_unknown_script(draft: Draft, path: str, entry: Entry) -> bool:
    return path in draft.unexplained and is_script(entry, draft.read(path))


def _remove(standing: Standing, step: Step, shipped: Mapping[str, Shipped]) -> Standing:
    """A file with no successor is retired, and never taken for a rename."""
    removed = (p for p in standing.files if step.follow(p) is not None and p not in shipped)
    return standing._replace(successors={**standing.successors, **dict.fromkeys(removed)})
