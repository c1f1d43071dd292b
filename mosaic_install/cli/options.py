"""The options that commands share."""

import functools
import json
import os
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import click

from mosaic_install.cli.terminal import at_terminal, say
from mosaic_install.home.locate import locate

NEEDS_USER = 3
"""The exit code for a run that is done, with open items."""


class Shared(NamedTuple):
    """The options that every command takes."""

    home: str | None
    json: bool
    quiet: bool

    @property
    def root(self) -> str:
        return locate(self.home)

    @property
    def may_ask(self) -> bool:
        return not self.json and at_terminal()

    def show(self, data: dict[str, Any], lines: Iterable[str]) -> None:
        """Print `data` for a script, or `lines` for a person."""
        if self.json:
            say(json.dumps(data))
        elif not self.quiet and (text := list(lines)):
            say(*text)

    def in_home(self, typed: str) -> str:
        """A path as typed, relative to the home or to the current folder, as a home path."""
        folder, name = os.path.split(os.path.abspath(typed))
        for place, root in ((folder, self.root), map(os.path.realpath, (folder, self.root))):
            inside = (place + os.sep).startswith(root + os.sep)
            if inside and (os.path.lexists(typed) or not os.path.lexists(f"{root}/{typed}")):
                typed = os.path.relpath(os.path.join(place, name), root)
                break
        return os.path.normpath(typed).replace(os.sep, "/")


def shared(function: Callable[..., int | None]) -> Callable[..., int | None]:
    """Add --home, --json and --quiet, passed as a first argument. Return the exit code."""

    @click.option(
        "--home",
        metavar="DIR",
        type=click.Path(readable=False),
        help="The home. Default: $MOSAIC_HOME, else ~/.config/mosaic.",
    )
    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
    @click.option("--quiet", "-q", is_flag=True, help="Print only errors and what needs you.")
    @functools.wraps(function)
    def command(home: str | None, as_json: bool, quiet: bool, **rest: Any) -> int | None:
        if home == "":
            raise click.UsageError("--home is empty. Name a folder, or leave the option out.")
        return function(Shared(home, as_json, quiet), **rest)

    return command


dry_run = click.option("--dry-run", "-n", is_flag=True, help="Report, and change nothing.")
