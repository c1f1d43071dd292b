"""Reading a file that is named on the command line, which may be a pipe."""

import sys
from typing import BinaryIO

from mosaic_install.home.files import MAX_FILE_BYTES, check_size
from mosaic_install.text.encoding import readable


def read_bytes(file: str) -> bytes:
    with open(file, "rb") as stream:
        return _bounded(stream, file)


def read_text(file: str) -> str:
    """`-` is standard input."""
    if file == "-":
        return readable(_bounded(sys.stdin.buffer, "Standard input"), "Standard input")
    return readable(read_bytes(file), file)


def _bounded(stream: BinaryIO, name: str) -> bytes:
    data = stream.read(MAX_FILE_BYTES + 1)
    check_size(name, len(data))
    return data
