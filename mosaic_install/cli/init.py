from typing import Any

import click

from mosaic_install.cli.installing import install, install_options, source_option
from mosaic_install.cli.options import Shared, shared


@click.command("init")
@source_option
@install_options
@shared
def command(options: Shared, **given: Any) -> int:
    """Install a framework.

    At a terminal it asks the framework's questions; elsewhere it takes their defaults. Files of
    the framework that are already there are adopted, and nothing of yours is reset.

    \b
    Examples:
      mosaic init
      mosaic init --source ./acme --home ~/.acme --set user_name=Sam
    """
    return install(options.mosaic.init, options, **given)
