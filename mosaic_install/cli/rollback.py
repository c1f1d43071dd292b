"""mosaic rollback"""

import os

import click

from mosaic_install.cli import options
from mosaic_install.cli.writing import carry_out
from mosaic_install.plan.undo.rollback import plan_rollback


@click.command("rollback")
@click.argument("snapshot", required=False)
@options.dry_run
@click.option("--diff", is_flag=True, help="Show the changes line by line.")
@options.shared
def command(shared: options.Shared, snapshot: str | None, dry_run: bool, diff: bool) -> int:
    """Undo the last upgrade, keeping your edits since.

    With SNAPSHOT, undo everything back to the run that made it. `mosaic history` lists them.
    """
    name = None if snapshot is None else os.path.basename(os.path.normpath(snapshot))
    return carry_out(shared, lambda home: plan_rollback(home, name), dry_run, diff)
