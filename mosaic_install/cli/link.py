import click

from mosaic_install.agents.harness import linking
from mosaic_install.cli.options import NEEDS_USER, Shared, dry_run, shared
from mosaic_install.cli.terminal import say, wrap
from mosaic_install.cli.writing import carry_out
from mosaic_install.home.reading import reading


@click.command("link")
@click.argument("runtime")
@dry_run
@shared
def command(options: Shared, runtime: str, dry_run: bool) -> int:
    """Keep the contract in a harness's global file.

    Then RUNTIME has the contract however you start it. The rest of the file stays as it is, and
    every later run refreshes the block. Exits 3 if the harness would not read the file.
    """
    code = carry_out(options, lambda home: linking.link(home, runtime), dry_run)
    why = reading(options.root, lambda home: linking.why_unread(home, runtime))
    if why and options.quiet and not options.json:
        say(wrap(why))
    return NEEDS_USER if why else code
