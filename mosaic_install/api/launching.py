"""`launch`, up to the moment when the harness starts. That step is the caller's."""

from types import MappingProxyType

from mosaic_install.agents.harness.launching import plan_refresh, plan_start
from mosaic_install.agents.harness.starting import find_harness, write_files
from mosaic_install.api.context import Context
from mosaic_install.masking import masked
from mosaic_install.opening.reading import reading
from mosaic_install.results.launch import Launch
from mosaic_install.system.programs import startable


def launch(context: Context, runtime: str, args: list[str], dry_run: bool) -> Launch:
    start = reading(context.site, lambda home: plan_start(home, runtime, args, context.interactive))
    program = find_harness(runtime)
    startable((program, *start.handover.args))  # so that a dry run refuses what cannot be passed
    if start.stale:
        from mosaic_install.api.writing import carry_out

        carry_out(context, plan_refresh, dry_run)
    if not dry_run:
        write_files(start.handover)
    command, env = (program, *start.handover.args), MappingProxyType(dict(start.handover.env))
    if dry_run:  # otherwise they are to be run
        command, env = masked((command, env))
    return Launch(
        dry_run=dry_run,
        command=command,
        env=env,
        writes=tuple(start.handover.files),
        linked=start.linked,
        stale=start.stale,
        notes=tuple(start.notes),
    )
