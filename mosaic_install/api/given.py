"""Reading a file that the caller names or has open, which may be a pipe."""

import io
import os

from mosaic_install.api.boundary import Readable
from mosaic_install.home.files import MAX_FILE_BYTES, check_size
from mosaic_install.text.encoding import readable


def name_of(file: Readable) -> str:
    if not isinstance(file, io.BufferedIOBase):
        return os.fspath(file)
    name = str(getattr(file, "name", "The given file"))
    return "Standard input" if name == "<stdin>" else name


def read_bytes(file: Readable) -> bytes:
    if isinstance(file, io.BufferedIOBase):
        data = file.read(MAX_FILE_BYTES + 1)
    else:
        with open(file, "rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    check_size(name_of(file), len(data))
    return data


def read_text(file: Readable) -> str:
    return readable(read_bytes(file), name_of(file))
