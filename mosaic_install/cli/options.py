"""The options that commands share."""

import functools
import io
import json
import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol, cast

import click

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.progress import ProgressLine
from mosaic_install.cli.terminal import at_terminal, plain, say

NEEDS_USER = 3
"""The exit code for a run that is done, with open items."""


class Result(Protocol):
    def to_json(self) -> dict[str, Any]: ...


class Shared(NamedTuple):
    """The options that every command takes."""

    home: str | None
    state_dir: str | None
    json: bool
    quiet: bool
    progress: ProgressLine
    verbose: bool
    """Only a command that prints a report has this option."""
    unattended: bool = False

    @property
    def may_ask(self) -> bool:
        return not (self.json or self.unattended) and at_terminal()

    @property
    def mosaic(self) -> Mosaic:
        return Mosaic(
            self.home,
            state_dir=self.state_dir,
            progress=self.progress.show,
            interactive=self.may_ask,
            approve=self._approve if self.may_ask else None,
        )

    def _approve(self, command: str, source: str) -> bool:
        self.progress.wipe()
        click.echo(plain(f"This home's record says to install {source} by running:"), err=True)
        click.echo(f"\n  {plain(command)}\n", err=True)
        return click.confirm("It can do all that you can. Run it on this machine?", err=True)

    def show(self, result: Result, lines: Iterable[str], urgent: bool = False) -> None:
        """Print `result` for a script, or `lines` for a person: if `urgent`, despite --quiet."""
        self.progress.wipe()
        if self.json:
            say(json.dumps(result.to_json()))
        elif (urgent or not self.quiet) and (text := list(lines)):
            say(*text)


def shared(function: Callable[..., int | None]) -> Callable[..., int | None]:
    """Add the Shared options, passed as a first argument. Return the exit code."""

    @click.option(
        "--home",
        metavar="DIR",
        type=click.Path(readable=False),
        help="The home. Default: $MOSAIC_HOME, else usually ~/.config/mosaic.",
    )
    @click.option(
        "--state-dir",
        metavar="DIR",
        type=click.Path(readable=False),
        help="Holds all that mosaic keeps. Default: $MOSAIC_STATE_DIR, else the home.",
    )
    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
    @click.option("--quiet", "-q", is_flag=True, help="Print only errors and what needs you.")
    @functools.wraps(function)
    def command(
        home: str | None, state_dir: str | None, as_json: bool, quiet: bool, **rest: Any
    ) -> int | None:
        if "" in (home, state_dir):
            empty = "--home" if home == "" else "--state-dir"
            raise click.UsageError(f"{empty} is empty. Name a folder, or leave the option out.")
        progress = ProgressLine(wanted=not quiet)
        options = Shared(home, state_dir, as_json, quiet, progress, rest.pop("verbose", False))
        try:
            return function(options, **rest)
        finally:
            progress.wipe()

    return command


def file_or_stdin(typed: str) -> str | io.BufferedIOBase:
    return cast(io.BufferedIOBase, sys.stdin.buffer) if typed == "-" else typed


dry_run = click.option("--dry-run", "-n", is_flag=True, help="Report, and change nothing.")
verbose = click.option("--verbose", "-v", is_flag=True, help="Report every file and detail.")
