"""What must hold in every cell of the matrix. Each check yields a sentence for each breach."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

from mosaic_install.authoring.matrix.scratch import differing
from mosaic_install.authoring.matrix.shipped import Shipments, lines
from mosaic_install.authoring.matrix.trial import Trial, TrialRun
from mosaic_install.home.files import File
from mosaic_install.home.items import REWORDED
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.home.record import REPLACED
from mosaic_install.plan.lifting.wording import words
from mosaic_install.release.manifest import is_reserved, is_under
from mosaic_install.release.release import Shipped
from mosaic_install.results.report import Report
from mosaic_install.system.modes import HAS_MODES
from mosaic_install.text.encoding import decode, same
from mosaic_install.text.markdown import Block, split

Check = Callable[[Trial, Shipments], Iterator[str]]
"""It is called while the home at `trial.root` is as the commands left it."""


def dry_run(trial: Trial, _: Shipments) -> Iterator[str]:
    for run in trial.runs:
        yield from (f"The dry run touched ~/{path}." for path in run.preview_touched)
        if _told(run.preview) != _told(run.report):
            label = run.report.command
            yield f"The dry run of {label} reported something else than the real run."
        yield from (f"{path} is not as the dry run said." for path in _unforeseen(trial.root, run))


def second_run(trial: Trial, _: Shipments) -> Iterator[str]:
    for run in trial.runs:
        if run.repeat_touched or run.repeat.changed:
            changed = ", ".join(each.path for each in run.repeat.contents) or "mosaic's record"
            yield f"A second {run.report.command} changed {changed}."


def user_files(trial: Trial, shipments: Shipments) -> Iterator[str]:
    overrides = {entry.overrides for entry in trial.install.files.values()}
    for run in trial.runs:
        reported = {path for file in run.report.files for path in (file.path, file.from_path)}
        links = {path: file.link for path, file in run.before.items() if file.link}
        migrated = any(layer.migrations for layer in run.report.layers)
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
    rekeyed = {step.old for step in shipments.steps if step.keys}
    merged = {
        file.from_path or file.path: trial.after[file.path].data
        for file in trial.reported
        if (file.action == "merge" or file.path in rekeyed) and file.path in trial.after
    }
    for path, form, line in users_lines(trial, shipments):
        if form not in kept and not (
            path in merged and _woven(line, path, merged[path], shipments)
        ):
            yield f"The user's line in {path} is lost: {line}"


def stale_law(trial: Trial, shipments: Shipments) -> Iterator[str]:
    told = trial.open | {file.path for file in trial.reported}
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
    fresh |= {
        path: (f.blob.read(), HAS_MODES and f.executable) for path, f in shipments.current.items()
    }
    given = {step.new for step in shipments.steps if step.do == "move-section"}
    given |= {f.path for f in trial.reported if f.owner == "user"}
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


def _told(report: Report) -> tuple[object, ...]:
    return report.contents, report.layers, report.files, report.notes, report.open


def _unforeseen(root: str, run: TrialRun) -> list[str]:
    """The paths at which the disk is not the old home plus the previewed changes."""
    foreseen = dict(run.before)
    for path, data, mode, link in run.preview.contents:
        folder, name = os.path.split(os.path.join(root, path))
        place = os.path.join(os.path.realpath(folder), name)
        foreseen.pop(_relative(place, root), None)
        if link:
            foreseen[_relative(place, root)] = File(b"", 0, link)
            place = os.path.realpath(os.path.join(os.path.dirname(place), link))
        if data is not None:
            foreseen[_relative(place, root)] = File(data, mode)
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
