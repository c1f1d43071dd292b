import os
import signal
import sys
from collections.abc import Iterator
from typing import NoReturn

import click

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.options import Shared, dry_run, shared
from mosaic_install.cli.terminal import at_terminal, plain
from mosaic_install.results.launch import Launch
from mosaic_install.system import shell
from mosaic_install.system.programs import startable


@click.command("launch")
@click.argument("runtime")
@click.argument("args", nargs=-1, type=click.UNPROCESSED, metavar="[-- ARGS]")
@dry_run
@shared
def command(options: Shared, runtime: str, args: tuple[str, ...], dry_run: bool) -> None:
    """Start a harness with the contract.

    RUNTIME is its command, such as claude or codex. It gets the arguments after --, and its exit
    code is the result. If its global file is linked, the contract is not sent a second time.
    """
    # The terminal is the harness's, even under --json.
    mosaic = Mosaic(options.home, state_dir=options.state_dir, interactive=at_terminal())
    launch = mosaic.launch(runtime, args, dry_run=dry_run)
    for note in launch.notes:
        click.echo(f"mosaic: {plain(note)}", err=True)
    if dry_run:
        options.show(launch, map(plain, _preview(launch)))
        return
    _become(launch)


def _preview(launch: Launch) -> Iterator[str]:
    yield from (f"Would write {path}" for path in launch.writes)
    if launch.linked:
        yield f"{'Would refresh' if launch.stale else 'The contract is in'} {launch.linked}"
    yield f"Would run: {shell.join(launch.command, launch.env)}"


def _become(launch: Launch) -> NoReturn:
    """Become the harness, so that the terminal, signals and the exit code are all its own."""
    env = {**os.environ, **launch.env}
    if sys.platform == "win32":  # where exec returns to the shell at once
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(startable(launch.command), env=env))
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # by Python, and exec would pass that on
        signal.signal(ignored, signal.SIG_DFL)
    os.execve(launch.command[0], launch.command, env)
