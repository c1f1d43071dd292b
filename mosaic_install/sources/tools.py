"""Finding another program, and how long it may take."""

import os
import shutil

from mosaic_install.errors import MosaicError


def find_program(name: str) -> str | None:
    """Its whole path. Given only the name, Windows would run one in the current folder."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if program := shutil.which(os.path.join(folder, name)):
            return program
    return None


def time_limit(variable: str, default: int) -> int:
    seconds = os.environ.get(variable) or str(default)
    if not (seconds.isdecimal() and len(seconds) < 7 and int(seconds)):
        raise MosaicError("usage", f"{variable} is {seconds!r}. Set it to whole seconds.")
    return int(seconds)
