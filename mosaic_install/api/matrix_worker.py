"""The process in which the matrix runs. It gives the matrix the API to run its commands with."""

import gc
import os
import pickle
import signal
import sys
from contextlib import suppress

from mosaic_install.api.context import Progress
from mosaic_install.api.matrix import MatrixJob
from mosaic_install.api.mosaic import Mosaic
from mosaic_install.authoring.framework import open_framework, with_tags
from mosaic_install.authoring.matrix.fixtures import find_fixtures
from mosaic_install.authoring.matrix.grid import Choices, run_matrix
from mosaic_install.authoring.saving import save_file
from mosaic_install.errors import MosaicError, io_failure
from mosaic_install.extensions import matrix_checks
from mosaic_install.masking import masked, masking
from mosaic_install.results.matrix import Matrix
from mosaic_install.sources.source import Source


class OnSource(Mosaic):
    """The API for a home that takes every release from one source, which is open already."""

    def __init__(self, home: str, source: Source) -> None:
        super().__init__(home)
        self._context = self._context._replace(source=source)


def main() -> None:
    gc.set_threshold(200_000)  # as in the command: collecting finds little
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so the scratch folder is removed
    with suppress(KeyboardInterrupt, BrokenPipeError):  # the caller has stopped listening
        try:
            with masking():
                _send(masked(run_job(pickle.load(sys.stdin.buffer), lambda *step: _send(step))))
        except MosaicError as error:
            _send(error)
        except OSError as error:
            _send(io_failure(error))


def run_job(job: MatrixJob, progress: Progress) -> Matrix:
    source = with_tags(open_framework(job.folder))
    fixtures = find_fixtures(source.release, job.fixtures)
    choices = Choices(seed=job.seed, rounds=job.rounds, only=job.only, update=job.update)
    checks = matrix_checks(source.release)
    cells, updates = run_matrix(OnSource, source, fixtures, choices, checks, progress)
    if not job.dry_run:
        for place, text in updates.items():
            save_file(place, text.encode(), replace=True)
    return Matrix(job.dry_run, source.release.version, tuple(cells), tuple(updates))


def _send(message: object) -> None:
    """Unbuffered, so that nothing is left to fail on the way out if the caller has gone."""
    data = pickle.dumps(message)
    while data:
        data = data[os.write(sys.stdout.fileno(), data) :]
