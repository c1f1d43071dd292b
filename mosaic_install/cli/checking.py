"""What the commands that check something share: the FILE|- argument, and the verdict."""

from collections.abc import Iterable
from typing import Protocol

import click

from mosaic_install.cli.options import Result, Shared

text_argument = click.argument(
    "file", metavar="FILE|-", type=click.Path(allow_dash=True, readable=False)
)


class Verdict(Result, Protocol):
    @property
    def ok(self) -> bool: ...


def show_verdict(options: Shared, verdict: Verdict, lines: Iterable[str]) -> int:
    """Show a check's result, a failure even under --quiet. Returns the exit code."""
    options.show(verdict, lines, urgent=not verdict.ok)
    return 0 if verdict.ok else 1
