"""Stamps: plain files that each hold one layer's version."""

from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.text.encoding import decode


def read_stamp(home: Home, path: str) -> int | None:
    data = home.data(path)
    if data is None:
        return None
    text = (decode(data) or "").strip()
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise MosaicError(
            "damaged-stamp",
            f"{home.place(path)} should hold a version number, and holds "
            f"{text[:20]!r}. Put the number back, or delete the file and mosaic will work it out.",
        )
    return int(text)
