"""A scratch folder, `top`, that stands for the whole disk: each real place has a twin under it."""

import os
import re
import sys


def twin(top: str, place: str) -> str:
    """On Windows, the first folder under `top` is the drive's letter, or UNC for a share."""
    place = os.path.abspath(place)
    if sys.platform == "win32":
        place = f"\\UNC{place[1:]}" if place.startswith("\\\\") else f"\\{place[0]}{place[2:]}"
    return os.path.normpath(top + place)


def made_real(text: str, top: str) -> str:
    """A text with the real place for each twin that it names."""
    if sys.platform != "win32":
        return text.replace(top, "")
    for spelled in spellings(top + os.sep):
        separator = spelled[len(spelled.rstrip("\\/")) :]
        text = text.replace(f"{spelled}UNC", separator)
        text = re.sub(rf"{re.escape(spelled)}([A-Za-z])\b", r"\1:", text)
    return text


def spellings(place: str) -> list[str]:
    """The ways in which files name a place. On Windows: as it is, as in JSON, and with slashes."""
    if sys.platform != "win32":
        return [place]
    return [place.replace("\\", separator) for separator in ("\\", "\\\\", "/")]
