"""`--validate`: a program's verdict on the home as it will be."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from tempfile import TemporaryDirectory

from mosaic_install.apply.gates.holding import error_for
from mosaic_install.apply.gates.likeness import Likeness
from mosaic_install.apply.gates.plain_copy import PlainCopy
from mosaic_install.apply.prepare import Progress
from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.plan.model import Plan
from mosaic_install.sources.programs import Ended, run_program, without_credentials
from mosaic_install.system.programs import find_program
from mosaic_install.system.twins import made_real

STAGED = "{staged}"
_LINES_SHOWN = 40
_LONGEST_LINE = 1000


def validate(home: Home, plan: Plan, words: Sequence[str], progress: Progress) -> None:
    """Only the program's name is ever repeated, since its arguments may hold a secret."""
    with TemporaryDirectory(prefix="mosaic-") as scratch:
        kind = PlainCopy if sys.platform == "win32" else Likeness
        likeness = kind(home, plan, os.path.realpath(scratch))
        likeness.build()
        filled = [word.replace(STAGED, likeness.staged) for word in words]
        filled[0] = find_program(filled[0]) or filled[0]
        try:
            ended = run_program(filled, partial(progress, "Validating", 0, 0))
        except OSError as error:
            raise MosaicError(
                "validate",
                f"The validator {words[0]} cannot be run ({error.strerror}), so nothing was "
                "changed. Install it, or correct --validate.",
            ) from error
    if ended.failure:
        raise error_for(plan)(
            "validate",
            f"The validator {words[0]} {ended.failure}, so nothing was changed. To see the "
            "files that it was given, run this with --dry-run --diff in place of --validate.",
            _shown(ended, likeness.top),
        )


def _shown(ended: Ended, top: str) -> list[str]:
    """The end of what it printed. The scratch folder has gone, so paths are those of the home."""
    lines = []
    for text in (ended.output, ended.errors):
        said = [line for line in made_real(text, top).splitlines() if line.strip()]
        if len(said) > _LINES_SHOWN:
            lines.append(f"({len(said) - _LINES_SHOWN} earlier lines are left out)")
        lines += (without_credentials(line[:_LONGEST_LINE]) for line in said[-_LINES_SHOWN:])
    return lines
