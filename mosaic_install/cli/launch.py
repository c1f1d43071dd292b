import shlex

import click

from mosaic_install.cli.options import Shared, dry_run, shared
from mosaic_install.cli.terminal import at_terminal, plain
from mosaic_install.home.reading import reading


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
    from mosaic_install.agents.harness.launching import plan_refresh, plan_start
    from mosaic_install.agents.harness.starting import find_program, start
    from mosaic_install.apply.transaction import transact
    from mosaic_install.extensions import conclude

    launch, notes, linked, stale = reading(
        options.root, lambda home: plan_start(home, runtime, args, at_terminal())
    )
    program = find_program(runtime)
    for note in notes:
        click.echo(f"mosaic: {plain(note)}", err=True)
    if stale:
        transact(options.root, lambda home: conclude(plan_refresh(home)), dry_run)
    if not dry_run:
        start(program, launch)
    words = [program, *launch.args]
    data = {"dry_run": True, "command": words, "env": launch.env, "writes": [*launch.files]}
    lines = [f"Would write {path}" for path in launch.files]
    if linked:
        lines.append(f"Would refresh {linked}" if stale else f"The contract is in {linked}")
    settings = (f"{name}={shlex.quote(value)} " for name, value in launch.env.items())
    lines.append(f"Would run: {''.join(settings)}{shlex.join(words)}")
    options.show(data | {"linked": linked, "stale": stale}, map(plain, lines))
