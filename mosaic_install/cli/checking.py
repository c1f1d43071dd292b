"""What the commands that check something share: the FILE|- argument, and the verdict."""

from collections.abc import Iterable
from typing import Any

import click

from mosaic_install.cli.options import Shared

text_argument = click.argument(
    "file", metavar="FILE|-", type=click.Path(allow_dash=True, readable=False)
)


def conclude(options: Shared, ok: bool, data: dict[str, Any], lines: Iterable[str]) -> int:
    """Show a check's result, a failure even under --quiet. Returns the exit code."""
    options._replace(quiet=options.quiet and ok).show({"ok": ok, **data}, lines)
    return 0 if ok else 1
