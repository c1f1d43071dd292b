"""`framework matrix`, from the caller's side.

The matrix becomes a scratch user, with another environment and umask. Those belong to a whole
process, so it gets a process of its own, which sends back its progress and then its result.
"""

import os
import pickle
import subprocess
import sys
from typing import NamedTuple

from mosaic_install.api.context import Progress
from mosaic_install.errors import MosaicError
from mosaic_install.results.matrix import Matrix

_WORKER = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer);"
    "from mosaic_install.api.matrix_worker import main; main()"
)


class MatrixJob(NamedTuple):
    folder: str
    fixtures: str | None
    only: str
    seed: int
    rounds: int
    update: bool
    dry_run: bool


def run_apart(job: MatrixJob, progress: Progress) -> Matrix:
    # Isolated, so that no file in the framework's folder is imported for a standard module.
    command = [sys.executable, "-I", *(["-B"] if sys.dont_write_bytecode else []), "-c", _WORKER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        assert worker.stdin and worker.stdout
        try:
            pickle.dump([os.path.abspath(folder) for folder in sys.path], worker.stdin)
            pickle.dump(job, worker.stdin)
            worker.stdin.close()
            while True:
                message = pickle.load(worker.stdout)
                if isinstance(message, MosaicError):
                    raise message
                if isinstance(message, Matrix):
                    return message
                progress(*message)
        except EOFError:
            raise MosaicError(
                "interrupted", f"The matrix stopped early (exit {worker.wait()}). Run it again."
            ) from None
        except KeyboardInterrupt:
            worker.terminate()
            raise
