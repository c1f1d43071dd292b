"""The one exception that reaches the user."""

import os
from collections.abc import Sequence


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


def io_failure(error: OSError) -> MosaicError:
    place = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
    return MosaicError("io", f"{place}{error.strerror or error}. Fix that, then run this again.")
