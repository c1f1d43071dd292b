"""One cell of the matrix: the commands that are run on a home, and all that is seen of them."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.authoring.matrix.commands import Commands
from mosaic_install.authoring.matrix.scratch import Files, differing, lay, look, times
from mosaic_install.errors import MosaicError
from mosaic_install.home.record import Install
from mosaic_install.home.site import Site
from mosaic_install.opening.reading import open_home
from mosaic_install.release.release import Release
from mosaic_install.results.report import FileChange, Report

_SAMPLE = "sample"


class TrialRun(NamedTuple):
    """One command: first as a dry run, then for real, then once more."""

    preview: Report
    preview_touched: list[str]
    report: Report
    before: Files
    after: Files
    repeat: Report
    repeat_touched: list[str]


class Trial(NamedTuple):
    root: str
    runs: list[TrialRun]
    old_install: Install | None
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
    def reported(self) -> list[FileChange]:
        return [file for run in self.runs for file in run.report.files]

    @property
    def open(self) -> set[str]:
        return {item.path for item in self.runs[-1].report.open}


def try_route(mosaic: Commands, files: Files, release: Release, route: str) -> Trial:
    root = mosaic.home
    lay(root, files)
    start, old_install = look(root, folders=True), open_home(Site(root)).install
    runs = [_thrice(mosaic, name, release) for name in _commands_of(mosaic, files, route)]
    # Doctor brings in a release only for the sake of its migrations.
    if any(finding.kind == "behind" for finding in runs[-1].report.findings or ()):
        runs.append(_thrice(mosaic, "upgrade", release))
    return Trial(root, runs, old_install, open_home(Site(root)).installed(), start)


def undo(mosaic: Commands, trial: Trial) -> list[str]:
    """Undo all the commands. Returns the paths that are not as they started."""
    snapshots = [run.report.snapshot for run in trial.runs if run.report.snapshot]
    if not trial.before:
        mosaic.uninstall()
    elif snapshots:
        mosaic.rollback(snapshots[0])
    history = (".mosaic/", ".mosaic/.gitignore")  # which stays, hidden from git
    return [p for p in differing(trial.start, look(trial.root, folders=True)) if p not in history]


def run_command(mosaic: Commands, name: str, release: Release, dry_run: bool = False) -> Report:
    """Run init, upgrade or doctor, as a user who takes every default and has no programs."""
    if name == "doctor":
        return mosaic.doctor(yes=True, dry_run=dry_run)
    undetected = {
        question.key: _SAMPLE
        for question in release.manifest.questions
        if question.detect and question.default is None
    }
    install = mosaic.init if name == "init" else mosaic.upgrade
    return install(set=undetected, ask=lambda asked: sample_answer(asked.default), dry_run=dry_run)


def sample_answer(default: str | None) -> str:
    return _SAMPLE if default is None else default


def _commands_of(mosaic: Commands, files: Files, route: str) -> Iterator[str]:
    """The commands up to the route's own."""
    if not files:
        yield "init"
    elif route == "doctor" and _lacks_an_answer(mosaic):
        yield "upgrade"  # which takes answers, as doctor does not
    yield route


def _lacks_an_answer(mosaic: Commands) -> bool:
    try:
        mosaic.doctor(yes=True, dry_run=True)
    except MosaicError as error:
        return error.kind == "answer"
    return False


def _thrice(mosaic: Commands, name: str, release: Release) -> TrialRun:
    user = os.path.expanduser("~")
    before, times_before = look(mosaic.home), times(user)
    preview = run_command(mosaic, name, release, dry_run=True)
    preview_touched = differing(times_before, times(user))
    report = run_command(mosaic, name, release)
    after, times_after = look(mosaic.home), times(user)
    repeat = run_command(mosaic, name, release)
    repeat_touched = differing(times_after, times(user))
    return TrialRun(preview, preview_touched, report, before, after, repeat, repeat_touched)
