"""The FILE|- argument of the commands that check a text."""

import sys

import click

from mosaic_install.home.files import MAX_FILE_BYTES, check_size
from mosaic_install.merge.text import readable

FAILED = 1
"""The exit code for a check that found a problem."""

argument = click.argument(
    "file", metavar="FILE|-", type=click.Path(allow_dash=True, readable=False)
)


def read(file: str) -> str:
    name = "Standard input" if file == "-" else file
    if file == "-":
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    else:
        with open(file, "rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    check_size(name, len(data))
    return readable(data, name)
