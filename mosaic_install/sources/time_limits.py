"""How long another program may take."""

import os

from mosaic_install.errors import MosaicError


def time_limit(variable: str, default: int) -> int:
    seconds = os.environ.get(variable) or str(default)
    if not (seconds.isdecimal() and len(seconds) < 7 and int(seconds)):
        raise MosaicError("usage", f"{variable} is {seconds!r}. Set it to whole seconds.")
    return int(seconds)
