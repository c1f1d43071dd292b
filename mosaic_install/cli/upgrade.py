from typing import Any

import click

from mosaic_install.cli.installing import (
    atomic_option,
    install,
    install_options,
    source_option,
    validate_option,
)
from mosaic_install.cli.options import Shared, shared


@click.command("upgrade")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@source_option
@install_options
@atomic_option
@validate_option
@shared
def command(options: Shared, **given: Any) -> int:
    """Bring in the newest release, keeping your edits.

    With no NAME it takes every framework of the home, in one run. A home with no record is
    adopted first. Exits 3 when open items need you.

    \b
    Examples:
      mosaic upgrade --dry-run --diff
      mosaic upgrade --source ./acme-2.0 --home ~/.acme
      mosaic upgrade --atomic --validate 'nginx -t -c {staged}/nginx.conf'
    """
    return install(options.mosaic.upgrade, options, **given)
