"""What the commands that check something share: the FILE|- argument, and the verdict."""

import sys
from collections.abc import Iterable
from typing import Any

import click

from mosaic_install.cli.options import Shared
from mosaic_install.home.files import MAX_FILE_BYTES, check_size
from mosaic_install.merge.text import readable

text_argument = click.argument(
    "file", metavar="FILE|-", type=click.Path(allow_dash=True, readable=False)
)


def read_text(file: str) -> str:
    name = "Standard input" if file == "-" else file
    if file == "-":
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    else:
        with open(file, "rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    check_size(name, len(data))
    return readable(data, name)


def conclude(options: Shared, ok: bool, data: dict[str, Any], lines: Iterable[str]) -> int:
    """Show a check's result, a failure even under --quiet. Returns the exit code."""
    options._replace(quiet=options.quiet and ok).show({"ok": ok, **data}, lines)
    return 0 if ok else 1
