from typing import Any

import click

from mosaic_install.cli.installing import install, install_options
from mosaic_install.cli.options import Shared, shared


@click.command("upgrade")
@install_options
@shared
def command(options: Shared, **given: Any) -> int:
    """Bring in the newest release, keeping your edits.

    A home with no record is adopted first. Exits 3 when open items need you.

    \b
    Examples:
      mosaic upgrade --dry-run --diff
      mosaic upgrade --source ./acme-2.0 --home ~/.acme
    """
    return install(options.mosaic.upgrade, options, **given)
