"""The matrix from top to bottom: each start, as it is and edited, by each route."""

from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from mosaic_install.authoring.matrix import expected, keys
from mosaic_install.authoring.matrix.commands import Api, Commands
from mosaic_install.authoring.matrix.edits import with_edits
from mosaic_install.authoring.matrix.fixtures import Fixture
from mosaic_install.authoring.matrix.promises import CHECKS, Check
from mosaic_install.authoring.matrix.scratch import Files, scratch_home
from mosaic_install.authoring.matrix.shipped import rendered_releases, shipments_for
from mosaic_install.authoring.matrix.starts import starts
from mosaic_install.authoring.matrix.trial import try_route, undo
from mosaic_install.closing import closing_all
from mosaic_install.errors import MosaicError
from mosaic_install.home.locate import CUSTOMARY
from mosaic_install.release.migrations import migrations
from mosaic_install.results.matrix import ROUTES, Cell, Failure
from mosaic_install.sources.source import Source


class Choices(NamedTuple):
    seed: int = 1
    rounds: int = 1
    """How many sets of generated edits each start gets, with seeds counting up."""
    only: str = "*"
    update: bool = False


class Grid(NamedTuple):
    cells: list[Cell]
    updates: dict[str, str]
    """The expected homes to write, by file."""


class _Judged(NamedTuple):
    failures: list[Failure]
    home: str | None = None
    """For a fixture whose commands all ran: the home that it ended as."""
    open: tuple[str, ...] = ()
    without_step: tuple[tuple[str, str], ...] = ()

    def cell(self, start: str, route: str, seed: int | None) -> Cell:
        return Cell(start, route, seed, tuple(self.failures), self.open, self.without_step)


def run_matrix(
    api: Api,
    source: Source,
    fixtures: Mapping[str, Fixture],
    choices: Choices,
    extra_checks: Mapping[str, Check],
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Grid:
    """It changes this process's environment and umask while it runs."""
    # A broken migration is one error, and not a failure in each cell.
    steps = [step for migration in migrations(source.release) for step in migration.steps]
    checks = {**CHECKS, "keys": keys.values_follow, **extra_checks}
    grid = Grid([], {})
    with scratch_home() as root:
        judge = partial(_judge, api(root, source), source, checks)
        releases = rendered_releases(source, {"home": root})
        known = {start.name: start for start in starts(api, source, fixtures, root)}
        names = [name for name in known if fnmatchcase(name, choices.only)]
        if not names:
            raise MosaicError(
                "fixture", f"--only {choices.only} matches no start. Use: {'; '.join(known)}."
            )
        for number, name in enumerate(names, 1):
            progress(f"Upgrading {name}:", number, len(names))
            _, files, fixture = known[name]
            for route in ROUTES:
                judged = judge(files, route, fixture)
                failures, home = judged.failures, judged.home
                if fixture and home and not (choices.update and failures):
                    recorded = grid.updates.get(fixture.expected) or expected.recorded(fixture)
                    if choices.update and route == ROUTES[0] and home != recorded:
                        recorded = grid.updates[fixture.expected] = home
                    found = expected.differences(recorded, home)
                    failures += (Failure("expected", message) for message in found)
                grid.cells.append(judged.cell(name, route, None))
            if not files:
                continue
            own_values = keys.with_own_values(files, releases, source.release.manifest, steps)
            for seed in range(choices.seed, choices.seed + choices.rounds):
                edited = with_edits(own_values, source, f"{seed} {name}")
                for route in ROUTES:
                    grid.cells.append(judge(edited, route, None).cell(name, route, seed))
    return grid


def _judge(
    mosaic: Commands,
    source: Source,
    checks: Mapping[str, Check],
    files: Files,
    route: str,
    fixture: Fixture | None,
) -> _Judged:
    try:
        with closing_all():
            trial = try_route(mosaic, files, source.release, route)
            shipments = shipments_for(source, trial)
            found = {name: list(check(trial, shipments)) for name, check in checks.items()}
            without_step = tuple(keys.without_steps(trial, shipments))
        found["rollback"] = [
            f"Undoing the run did not put {path} back as it was." for path in undo(mosaic, trial)
        ]
    except MosaicError as error:
        return _Judged([Failure("run", str(error).replace(mosaic.home, CUSTOMARY))])
    if fixture:
        found["keeps"] = list(expected.keeps(trial, shipments, fixture))
        found["open"] = list(expected.open_items(trial, fixture))
    failures = [Failure(name, text) for name, texts in found.items() for text in texts]
    home = expected.describe(trial, shipments, fixture) if fixture else None
    return _Judged(failures, home, tuple(sorted(trial.open)), without_step)
