"""One cell of the matrix: the commands that are run on a home, and all that is seen of them."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.apply.prepare import Planner
from mosaic_install.apply.transaction import transact
from mosaic_install.authoring.matrix.scratch import Files, differing, lay, look, times
from mosaic_install.errors import MosaicError
from mosaic_install.extensions import conclude
from mosaic_install.home.record import Install
from mosaic_install.home.view import Home
from mosaic_install.plan import repair, uninstall, upgrade
from mosaic_install.plan.answers import Answering
from mosaic_install.plan.model import FileReport, Intent, Plan
from mosaic_install.plan.undo.rollback import plan_rollback
from mosaic_install.release.manifest import Question
from mosaic_install.sources.news import has_news
from mosaic_install.sources.source import Source

ROUTES = ("upgrade", "doctor")


class Run(NamedTuple):
    """One command: first as a dry run, then for real, then once more."""

    preview: Plan
    preview_touched: list[str]
    plan: Plan
    snapshot: str | None
    before: Files
    after: Files
    repeat: Plan
    repeat_touched: list[str]


class Trial(NamedTuple):
    root: str
    runs: list[Run]
    install: Install
    start: Files
    """The home before the first command, with its folders."""

    @property
    def before(self) -> Files:
        return self.runs[0].before

    @property
    def after(self) -> Files:
        return self.runs[-1].after

    @property
    def reported(self) -> list[FileReport]:
        return [file for run in self.runs for file in run.plan.files]

    @property
    def open(self) -> set[str]:
        return {item.path for item in self.runs[-1].plan.open}


def try_route(root: str, files: Files, source: Source, route: str) -> Trial:
    lay(root, files)
    start = look(root, folders=True)
    runs = [_run(root, planner(name, source)) for name in _commands(root, files, source, route)]
    return Trial(root, runs, Home(root).installed(), start)


def undo(trial: Trial) -> list[str]:
    """Undo all the commands. Returns the paths that are not as they started."""
    root = trial.root
    if not trial.before:
        transact(root, lambda home: conclude(uninstall.plan(home)), dry_run=False)
    elif snapshot := next((run.snapshot for run in trial.runs if run.snapshot), None):
        transact(root, lambda home: conclude(plan_rollback(home, snapshot)), dry_run=False)
    history = (".mosaic/", ".mosaic/.gitignore")  # which stays, hidden from git
    return [p for p in differing(trial.start, look(root, folders=True)) if p not in history]


def planner(command: str, source: Source) -> Planner:
    if command == "doctor":
        return lambda home: conclude(repair.plan(home, source))
    questions = source.release.manifest.questions
    found = {q.key: sample_answer(q) for q in questions if q.detect and q.default is None}
    request = upgrade.Request(
        Intent(command, may_start=command == "init"), Answering(found, ask=sample_answer)
    )
    return lambda home: conclude(upgrade.plan(home, source, request))


def sample_answer(question: Question) -> str:
    return "sample" if question.default is None else question.default


def _commands(root: str, files: Files, source: Source, route: str) -> Iterator[str]:
    """Each is chosen once the one before it has run."""
    if not files:
        yield "init"
    elif route == "doctor" and _lacks_an_answer(root, source):
        yield "upgrade"  # which takes answers, as doctor does not
    yield route
    if route == "doctor" and has_news(Home(root), source.release):
        yield "upgrade"  # doctor brings in a release only for the sake of its migrations


def _lacks_an_answer(root: str, source: Source) -> bool:
    try:
        repair.plan(Home(root), source)
    except MosaicError as error:
        return error.kind == "answer"
    return False


def _run(root: str, plan_it: Planner) -> Run:
    user = os.path.expanduser("~")
    before, times_before = look(root), times(user)
    preview, _ = transact(root, plan_it, dry_run=True)
    preview_touched = differing(times_before, times(user))
    plan, snapshot = transact(root, plan_it, dry_run=False)
    after, times_after = look(root), times(user)
    repeat, _ = transact(root, plan_it, dry_run=False)
    repeat_touched = differing(times_after, times(user))
    return Run(preview, preview_touched, plan, snapshot, before, after, repeat, repeat_touched)
