from collections.abc import Sequence
from typing import Any

import click

from mosaic_install.cli.installing import atomic_option, install, install_options, validate_option
from mosaic_install.cli.options import NEEDS_USER, Shared, shared
from mosaic_install.cli.terminal import complain
from mosaic_install.errors import HeldBack
from mosaic_install.results.question import Offered

_AFTER_A_HOLD = "The old config stays live. Once the cause is gone, reinstall the package."


@click.command("add")
@click.argument("source", required=False, type=click.Path(readable=False))
@click.option("--name", metavar="NAME", help="Its name here. Default: the manifest's or source's.")
@click.option("--into", metavar="DIR", help="Put its files under this folder of the home.")
@click.option("--only", metavar="PATH", multiple=True, help="Take this file or folder, not all.")
@click.option("--skip", metavar="PATH", multiple=True, help="Leave out this file or folder.")
@click.option(
    "--unattended",
    is_flag=True,
    help="For a package's script: ask nothing, allow a downgrade, and exit 0 with open items or "
    "when --atomic or --validate keeps the old config.",
)
@install_options
@atomic_option
@validate_option
@shared
def command(options: Shared, **given: Any) -> int:
    """Install a framework beside any others.

    It installs, adopts or upgrades, whichever is due. With no SOURCE it takes the bundled
    framework. --into, --only and --skip are remembered. At a terminal, a repository of skills or
    plugins lets you pick from them.

    \b
    Examples:
      mosaic add ./acme --home ~/.claude
      mosaic add ./toolbox --only skills/review --only commands --home ~/.claude
      mosaic add ./review --into skills/review --home ~/.claude
    """
    options = options._replace(unattended=given["unattended"])

    def pick(offered: Sequence[Offered]) -> Sequence[str]:
        from mosaic_install.cli import picker

        options.progress.wipe()
        return picker.pick(offered)

    try:
        code = install(options.mosaic.add, options, pick=pick if options.may_ask else None, **given)
    except HeldBack as hold:
        if not options.unattended:
            raise
        options.progress.wipe()
        if options.json:
            options.show(hold, ())
        else:
            complain(f"mosaic: {hold.summary}", (*hold.details, _AFTER_A_HOLD))
        return 0
    return 0 if options.unattended and code == NEEDS_USER else code
