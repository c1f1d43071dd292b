"""The matrix from top to bottom: each start, as it is and edited, by each route."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from mosaic_install.apply.transaction import Progress
from mosaic_install.authoring.matrix import expected
from mosaic_install.authoring.matrix.edits import with_edits
from mosaic_install.authoring.matrix.fixtures import Fixture
from mosaic_install.authoring.matrix.promises import CHECKS, Check
from mosaic_install.authoring.matrix.scratch import Files, scratch_home
from mosaic_install.authoring.matrix.shipped import shipments_for
from mosaic_install.authoring.matrix.starts import starts
from mosaic_install.authoring.matrix.trial import ROUTES, try_route, undo
from mosaic_install.errors import MosaicError
from mosaic_install.home.locate import CUSTOMARY
from mosaic_install.release.migrations import migrations
from mosaic_install.sources.source import Source


class Choices(NamedTuple):
    seed: int = 1
    rounds: int = 1
    """How many sets of generated edits each start gets, with seeds counting up."""
    only: str = "*"
    update: bool = False


class Failure(NamedTuple):
    check: str
    message: str


class Cell(NamedTuple):
    start: str
    route: str
    seed: int | None
    """Of its generated edits, if it has any."""
    failures: list[Failure]


class Outcome(NamedTuple):
    cells: list[Cell]
    updates: dict[str, str]
    """The expected homes to write, by file."""


def run_matrix(
    source: Source,
    fixtures: Mapping[str, Fixture],
    choices: Choices,
    extra_checks: Mapping[str, Check],
    progress: Progress = lambda *_: None,
) -> Outcome:
    migrations(source.release)  # a broken one is one error, and not a failure in each cell
    outcome = Outcome([], {})
    checks = {**CHECKS, **extra_checks}
    with scratch_home() as root:
        known = {start.name: start for start in starts(source, fixtures, root)}
        names = [name for name in known if fnmatchcase(name, choices.only)]
        if not names:
            raise MosaicError(
                "fixture", f"--only {choices.only} matches no start. Use: {'; '.join(known)}."
            )
        for number, name in enumerate(names, 1):
            progress(f"Upgrading {name}:", number, len(names))
            _, files, fixture = known[name]
            for route in ROUTES:
                failures, home = _judge(root, files, source, route, checks, fixture)
                if fixture and home and not (choices.update and failures):
                    recorded = outcome.updates.get(fixture.expected) or expected.recorded(fixture)
                    if choices.update and route == ROUTES[0] and home != recorded:
                        recorded = outcome.updates[fixture.expected] = home
                    found = expected.differences(recorded, home)
                    failures += (Failure("expected", message) for message in found)
                outcome.cells.append(Cell(name, route, None, failures))
            for seed in range(choices.seed, choices.seed + choices.rounds) if files else ():
                edited = with_edits(files, source, f"{seed} {name}")
                for route in ROUTES:
                    failures, _ = _judge(root, edited, source, route, checks, None)
                    outcome.cells.append(Cell(name, route, seed, failures))
    return outcome


def _judge(
    root: str,
    files: Files,
    source: Source,
    route: str,
    checks: Mapping[str, Check],
    fixture: Fixture | None,
) -> tuple[list[Failure], str | None]:
    """What went wrong on one route, and for a fixture the home that it ended as."""
    try:
        trial = try_route(root, files, source, route)
        shipments = shipments_for(source, trial)
        found = {name: list(check(trial, shipments)) for name, check in checks.items()}
        found["rollback"] = [
            f"Undoing the run did not put {path} back as it was." for path in undo(trial)
        ]
    except MosaicError as error:
        return [Failure("run", str(error).replace(root, CUSTOMARY))], None
    if fixture:
        found["keeps"] = list(expected.keeps(trial, shipments, fixture))
        found["open"] = list(expected.open_items(trial, fixture))
    failures = [Failure(name, text) for name, texts in found.items() for text in texts]
    return failures, expected.describe(trial, shipments, fixture) if fixture else None
