"""From a prepared Plan to its journal, and the content of every file to stage. Writes nothing."""

import os
import stat
import time
from typing import NamedTuple

from mosaic_install.apply.prepare import Prepared, Write, existing_folder, place_of
from mosaic_install.home import history, probes, snapshots
from mosaic_install.home.codec.record import dump_record
from mosaic_install.home.files import File, digest
from mosaic_install.home.journal import BULK, Journal, Step, portable
from mosaic_install.home.paths import BASES, LOCAL, RECORD
from mosaic_install.home.snapshots import Effects, Mark, RecordChange, mark, release_mark, signers
from mosaic_install.home.view import Home
from mosaic_install.plan.model import Plan

ATTRIBUTES = ".mosaic/.gitattributes"
_NO_CONVERSION = b"* -text -ident -filter\nbases -diff\n"
"""Git must not touch the record's line ends, since its texts are found by length and digest."""


class Layout(NamedTuple):
    journal: Journal
    texts: dict[str, bytes]
    """All that the steps write or replace, by digest."""
    snapshot: str | None


def lay_out(prepared: Prepared) -> Layout:
    home, plan, writes, _ = prepared
    root = os.path.realpath(home.root)
    texts: dict[str, bytes] = {}

    def marked(file: File | None) -> Mark | None:
        if file and (found := mark(file)):
            texts[found.digest] = file.data
            return found
        return None

    changes = {path: (marked(before), marked(after)) for path, before, after in plan.changes}
    steps = [_step(write, *changes[write.path]) for write in writes]
    own: dict[str, bytes | None] = {}
    record_change = None
    if plan.after != plan.before:
        old, new = home.data(RECORD), dump_record(plan.after)
        record_change = RecordChange(
            old=digest(old) if old else None,
            new=digest(new) if new else None,
            release=release_mark(plan.after.install),
            pins=signers(plan.before.install) != signers(plan.after.install),
        )
        own = {RECORD: new, ATTRIBUTES: new and _NO_CONVERSION}
        bases = os.path.realpath(place_of(home, BASES))
        before = BULK if probes.exists(bases) else None
        steps.append(Step(BASES, bases, before, BULK if new else None, own=True))
    kept = {}
    if plan.preserve and plan.after.install:  # a rollback must do without the snapshots that follow
        waiting = (entry.at for entry in plan.after.install.files.values() if entry.at)
        nodes = {p: home.read(p) for p in (*plan.preserve, *waiting) if p not in changes}
        kept = {p: m for p, node in nodes.items() if isinstance(node, File) and (m := marked(node))}
        texts |= {name: b.read() for name, b in plan.after.blobs().items() if name not in texts}
    made, removed = _folders(home, plan, root, steps)
    effects = Effects(changes, dict(plan.moves), made, removed, record_change, kept)

    fresh = (
        plan.intent.may_start
        and not plan.before.install
        and not any(c.before for c in plan.changes)
    )
    name = None if fresh else snapshots.free_name(root, plan.leaving)
    last = history.head(home)
    entries, pruned = history.extend(last, _run(plan, last.number + 1, name, effects))
    for path, data in (own | entries).items():
        place = os.path.realpath(place_of(home, path))
        was = home.read(path)
        before = mark(was._replace(link=None)) if isinstance(was, File) else None
        steps.append(Step(path, place, before, marked(File(data, 0o600) if data else None), True))
    if name:
        steps.append(Step(name, os.path.join(root, name), None, BULK))
    for stale, seal, _ in pruned:
        # One that the user has write-protected is theirs to keep.
        removable = stale in os.listdir(root) and _is_writable(home.snapshot(stale))
        if removable and snapshots.is_intact(home.snapshot(stale), seal):
            steps.append(Step(stale, os.path.join(root, stale), BULK, None))

    stage = place_of(home, f"{LOCAL}/stage-{os.urandom(4).hex()}")
    steps = [step for step in steps if step.before != step.after or step.after == BULK]
    steps.sort(key=lambda step: step.after is not None)  # a removal may clear the way
    return Layout(_with_spares(Journal(root, stage, steps, effects)), texts, name)


def _is_writable(folder: str) -> bool:
    return os.access(folder, os.R_OK | os.W_OK | os.X_OK) and bool(os.stat(folder).st_mode & 0o200)


def _step(write: Write, *known: Mark | None) -> Step:
    """A Write by its marks. In the usual case they are the Change's, and are known already."""
    files = (write.before, write.after)
    if not any(marked and marked.link for marked in known):
        return Step(write.path, write.place, known[0], known[1])
    before, after = (Mark("", 0, f.link) if f and f.link else mark(f) for f in files)
    return Step(write.path, write.place, before, after)


def _folders(
    home: Home, plan: Plan, root: str, steps: list[Step]
) -> tuple[dict[str, int | None], dict[str, int]]:
    """The folders to make, and those to remove."""
    asked = {place_of(home, folder): mode for folder, mode in plan.folders.items()}
    wanted = {os.path.dirname(step.place) for step in steps if step.after}
    wanted |= {folder for folder, mode in asked.items() if mode}
    asked |= {s.place: None for s in steps if s.after and not s.before}  # a file takes its name
    made = {}
    for folder in wanted:
        while not probes.is_folder(folder):
            made[portable(root, folder)] = asked.get(folder)
            folder = os.path.dirname(folder)
    removed = {
        portable(root, folder): stat.S_IMODE(os.stat(folder).st_mode)
        for folder, mode in asked.items()
        if not mode and folder not in wanted and probes.is_folder(folder)
        if not probes.is_link(folder)
    }
    return dict(sorted(made.items())), dict(sorted(removed.items()))


def _run(plan: Plan, number: int, snapshot: str | None, effects: Effects) -> history.Run:
    return history.Run(
        number=number,
        time=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        command=plan.intent.label,
        old=plan.leaving,
        new=plan.after.install.version if plan.after.install else None,
        files=len(plan.changes),
        snapshot=snapshot,
        seal=snapshot and digest(effects.dump()),
        migration=bool(plan.preserve),
        undoes=plan.undoes,
    )


def _with_spares(journal: Journal) -> Journal:
    """A rename cannot cross a mount, so what may lie on another is staged beside its place."""
    root, stage, steps, effects = journal
    device = os.stat(os.path.dirname(stage)).st_dev
    folders = [os.path.dirname(step.place) for step in steps]
    stems = {}
    for folder in set(folders):
        near = existing_folder(folder)
        while portable(root, near) in effects.removed and not os.path.ismount(near):
            near = os.path.dirname(near)
        at_home = (near + os.sep).startswith(root + os.sep) and os.stat(near).st_dev == device
        beside = os.path.join(near, f".mosaic-{os.path.basename(stage)}-")
        stems[folder] = stage + os.sep if at_home else beside
    steps = [Step(*step[:5], f"{stems[folders[n]]}{n}") for n, step in enumerate(steps)]
    return journal._replace(steps=steps)
