"""What must hold in every cell of the matrix. Each check yields a sentence for each breach."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

from mosaic_install.authoring.matrix.scratch import differing
from mosaic_install.authoring.matrix.shipped import Shipments, lines
from mosaic_install.authoring.matrix.trial import Run, Trial
from mosaic_install.home.files import File
from mosaic_install.home.items import REWORDED
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.home.record import REPLACED
from mosaic_install.plan.lifting.edits import words
from mosaic_install.plan.model import Plan
from mosaic_install.release.manifest import is_reserved, is_under
from mosaic_install.release.release import Shipped
from mosaic_install.text.encoding import decode, same
from mosaic_install.text.markdown import Block, split

Check = Callable[[Trial, Shipments], Iterator[str]]
"""It is called while the home at `trial.root` is as the commands left it."""


def dry_run(trial: Trial, _: Shipments) -> Iterator[str]:
    for run in trial.runs:
        yield from (f"The dry run touched ~/{path}." for path in run.preview_touched)
        if _told(run.preview) != _told(run.plan):
            label = run.plan.intent.label
            yield f"The dry run of {label} reported something else than the real run."
        yield from (f"{path} is not as the dry run said." for path in _unforeseen(trial.root, run))


def second_run(trial: Trial, _: Shipments) -> Iterator[str]:
    for run in trial.runs:
        if run.repeat_touched or not run.repeat.is_empty:
            changed = ", ".join(change.path for change in run.repeat.changes) or "mosaic's record"
            yield f"A second {run.plan.intent.label} changed {changed}."


def user_files(trial: Trial, shipments: Shipments) -> Iterator[str]:
    overrides = {entry.overrides for entry in trial.install.files.values()}
    for run in trial.runs:
        reported = {path for file in run.plan.files for path in (file.path, file.origin)}
        links = {path: file.link for path, file in run.before.items() if file.link}
        migrated = any(layer.migrations for layer in run.plan.layers)
        for path in differing(run.before, run.after):
            old, new = run.before.get(path), run.after.get(path)
            names = _names(path, links)
            if any(is_under(name, shipments.manifest.private) for name in names):
                yield f"The private file {path} changed."
            elif old and not any(shipments.is_managed(n) or is_bookkeeping(n) for n in names):
                lifted_into = names & overrides and new and new.data.startswith(old.data)
                if not (names & reported and (migrated or lifted_into)):
                    yield f"The user's {path} changed, and no reported migration did it."


def user_lines(trial: Trial, shipments: Shipments) -> Iterator[str]:
    kept = _lines_in((f.data for p, f in trial.after.items() if not is_reserved(p)), shipments)
    merged = {
        file.origin or file.path: trial.after[file.path].data
        for run in trial.runs
        for file in run.plan.files
        if file.action == "merge" and file.path in trial.after
    }
    for path, form, line in users_lines(trial, shipments):
        if form not in kept and not (
            path in merged and _woven(line, path, merged[path], shipments)
        ):
            yield f"The user's line in {path} is lost: {line}"


def stale_law(trial: Trial, shipments: Shipments) -> Iterator[str]:
    told = trial.open | {file.path for run in trial.runs for file in run.plan.files}
    law = [
        (p, f) for files in shipments.releases for p, f in files.items() if f.rule.owner in REPLACED
    ]
    for path in sorted({path for path, _ in law} & trial.after.keys() - trial.open):
        shipped, entry = shipments.current.get(path), trial.install.files.get(path)
        if shipped is None and path not in told:
            yield f"{path} is no longer shipped, and was left in place without a word."
        elif shipped and entry and entry.replaced and not _holds(trial.after[path], shipped):
            yield f"{path} is not the release's text, and is no open item."
    overrides = {entry.overrides for entry in trial.install.files.values()} & trial.after.keys()
    repealed = {words(block) for blob in {f.blob for _, f in law} for block in _rules(blob.read())}
    repealed -= {
        words(block) for f in shipments.current.values() for block in _rules(f.blob.read())
    }
    for path in sorted(filter(None, overrides)):
        theirs = set(map(words, _rules(trial.before[path].data) if path in trial.before else ()))
        for block in _rules(trial.after[path].data):
            if words(block) in repealed and words(block) not in theirs:
                yield f"{path} took in old law as the user's own: {words(block)}"


def like_fresh(trial: Trial, shipments: Shipments) -> Iterator[str]:
    if not _is_pristine(trial, shipments):
        return
    yield from (f"An unedited home has the open item {path}." for path in sorted(trial.open))
    fresh = {layer.stamp: (b"%d\n" % layer.version, False) for layer in shipments.manifest.layers}
    fresh |= {path: (f.blob.read(), f.executable) for path, f in shipments.current.items()}
    given = {step.new for step in shipments.steps if step.do == "move-section"}
    given |= {f.path for run in trial.runs for f in run.plan.files if f.owner == "user"}
    for path in sorted({*fresh, *trial.after}):
        live = trial.after.get(path)
        if live and not shipments.is_managed(path) and (path in trial.before or path in given):
            continue
        if not is_reserved(path) and fresh.get(path) != (
            live and (live.data, live.mode & 0o100 > 0)
        ):
            how = "is missing" if not live else "differs" if path in fresh else "is left over"
            yield f"An unedited home does not end like a fresh install: {path} {how}."


CHECKS: dict[str, Check] = {
    "dry-run": dry_run,
    "second-run": second_run,
    "user-files": user_files,
    "user-lines": user_lines,
    "stale-law": stale_law,
    "like-fresh": like_fresh,
}


def _told(plan: Plan) -> tuple[object, ...]:
    return plan.changes, plan.layers, plan.files, plan.notes, plan.open


def _unforeseen(root: str, run: Run) -> list[str]:
    """The paths at which the disk is not the old home plus the previewed changes."""
    foreseen = dict(run.before)
    for path, _, after in run.preview.changes:
        folder, name = os.path.split(os.path.join(root, path))
        place = os.path.join(os.path.realpath(folder), name)
        foreseen.pop(_relative(place, root), None)
        if after and after.link:
            foreseen[_relative(place, root)] = after._replace(data=b"", mode=0)
            place = os.path.realpath(os.path.join(os.path.dirname(place), after.link))
        if after:
            foreseen[_relative(place, root)] = after._replace(link=None)
    return [path for path in differing(foreseen, run.after) if not path.startswith(".mosaic/")]


def _names(path: str, links: dict[str, str]) -> set[str]:
    """A path, and those that lead to it through a link."""
    targets = {posixpath.normpath(f"{name}/../{link}"): name for name, link in links.items()}
    return {path} | {name + path[len(t) :] for t, name in targets.items() if is_under(path, (t,))}


def _relative(place: str, root: str) -> str:
    return os.path.relpath(place, root).replace(os.sep, "/")


def _lines_in(texts: Iterable[bytes], shipments: Shipments) -> set[str]:
    return {form for data in texts for form in lines(data, shipments.steps)}


def users_lines(trial: Trial, shipments: Shipments) -> Iterator[tuple[str, str, str]]:
    """The lines that no release shipped, in the files that changed. Private ones are not shown."""
    changed = [
        path
        for path in differing(trial.before, trial.after)
        if path in trial.before and path not in shipments.stamps and not is_bookkeeping(path)
    ]
    blobs = {file.blob for files in shipments.releases for file in files.values()}
    shipped = _lines_in((blob.read() for blob in blobs), shipments)
    for path in changed:
        if not is_under(path, shipments.manifest.private):
            found = lines(trial.before[path].data, shipments.steps)
            yield from ((path, form, line) for form, line in found.items() if form not in shipped)


def _woven(line: str, path: str, merged: bytes, shipments: Shipments) -> bool:
    """Whether a merge inside a line kept all the words that the user brought to it."""
    olds = (files[path].blob.read() for files in shipments.releases if path in files)
    own = _vocabulary(line).difference(*(_vocabulary(decode(old) or "") for old in olds))
    return own <= _vocabulary(decode(merged) or "")


def _vocabulary(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _holds(live: File, shipped: Shipped) -> bool:
    """A link's target is judged under its own path."""
    return live.link is not None or same(live.data, shipped.blob.read())


def _rules(data: bytes) -> list[Block]:
    """The blocks that bind: not the frame around them, nor those marked as yielding."""
    return [
        block
        for block in split(decode(data) or "")
        if block.kind in ("item", "paragraph") and REWORDED not in "".join(block.headings)
    ]


def _is_pristine(trial: Trial, shipments: Shipments) -> bool:
    """Whether the managed files were just those of one release."""
    managed = {
        path: file.data
        for path, file in trial.before.items()
        if shipments.is_managed(path) and path not in shipments.stamps
    }
    return not trial.before or any(
        managed == {p: file.blob.read() for p, file in files.items() if shipments.is_managed(p)}
        for files in shipments.releases
    )
