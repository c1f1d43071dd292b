"""The one exception that reaches the user."""

import os
import sys
from collections.abc import Sequence

LONGEST_WINDOWS_PATH = 247
"""Unless long paths are on. That is a folder's limit, and a file's is 12 more."""
LONG_PATH_ADVICE = "Turn on Windows' long paths (LongPathsEnabled), or use a shorter folder"
# Windows' own numbers for errors:
IMPOSSIBLE_NAME = 123
_NO_PRIVILEGE = 1314


class MosaicError(Exception):
    """A failure whose message names the file, the cause and the next step.

    `kind` is the stable word that `--json` gives to scripts. `details` are lines that end the
    message, such as another program's output, and `summary` is what comes before them.
    """

    def __init__(self, kind: str, message: str, details: Sequence[str] = ()) -> None:
        super().__init__("\n  ".join((message, *details)))
        self.kind, self.summary, self.details = kind, message, tuple(details)

    def to_json(self) -> dict[str, dict[str, str]]:
        return {"error": {"kind": self.kind, "message": str(self)}}

    def __reduce__(self) -> tuple[type["MosaicError"], tuple[str, str, Sequence[str]]]:
        """Let it be pickled, and so pass from one process to another."""
        return type(self), (self.kind, self.summary, self.details)


class HeldBack(MosaicError):
    """`--atomic` or `--validate` has kept a release out, and the config from before stays live."""


def place_in(error: OSError) -> str | None:
    """The place that an error names: a rename's target, and never a descriptor's number."""
    names = (name for name in (error.filename2, error.filename) if isinstance(name, str | bytes))
    return next(map(os.fsdecode, names), None)


def io_failure(error: OSError) -> MosaicError:
    place = f"{named}: " if (named := place_in(error)) else ""
    advice = windows_advice(error) or "Fix that"
    return MosaicError("io", f"{place}{error.strerror or error}. {advice}, then run this again.")


def windows_advice(error: OSError) -> str | None:
    """The next step, for the failures whose cause Windows' own words hide."""
    if sys.platform != "win32":
        return None
    if error.winerror == _NO_PRIVILEGE:
        return "Making a link takes Developer Mode. Turn that on, or replace the link with a copy"
    if error.winerror == IMPOSSIBLE_NAME:
        return "Correct that name, which Windows does not allow"
    if isinstance(error, PermissionError):
        return "Close any program that has it open, and check that you have access to it"
    if len(str(error.filename)) > LONGEST_WINDOWS_PATH:
        return LONG_PATH_ADVICE
    return None
