from typing import Any

import click

from mosaic_install.cli.installing import install, install_options
from mosaic_install.cli.options import Shared, shared


@click.command("add")
@click.argument("source", required=False, type=click.Path(readable=False))
@click.option("--name", metavar="NAME", help="Its name here. Default: the manifest's or source's.")
@install_options
@shared
def command(options: Shared, **given: Any) -> int:
    """Install a framework beside any others.

    It installs, adopts or upgrades, whichever is due. With no SOURCE it takes the bundled
    framework.

    \b
    Examples:
      mosaic add ./acme --home ~/.claude
    """
    return install(options.mosaic.add, options, **given)
