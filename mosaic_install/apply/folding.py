"""Volumes on which two names are one file, because letter case or Unicode form is folded."""

import os
import sys
from collections.abc import Iterable

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.folders import upwards


def refuse_folded(arriving: Iterable[tuple[str, str]]) -> None:
    """Given each new file's path and place, refuse any two that would land on one another."""
    seen: dict[str, tuple[str, str]] = {}
    for path, place in arriving:
        name = _composed(place) if sys.platform == "darwin" else place  # all its volumes fold forms
        first, other = seen.setdefault(name.lower(), (path, name))
        if first != path and (other == name or _folds_case(os.path.dirname(place))):
            raise MosaicError(
                "collision",
                f"{first} and {path} would be one file, since this volume does not tell such "
                "names apart. Nothing was changed. Ask the release's author to rename one, or "
                "name a home on another volume with --home DIR.",
            )


def _composed(name: str) -> str:
    import unicodedata

    return unicodedata.normalize("NFC", name)


def _folds_case(folder: str) -> bool:
    """Ask for a name that is there in the other case. An empty volume cannot tell."""
    for each in filter(probes.is_folder, upwards(folder)):
        names = set(os.listdir(each))
        if others := {name.swapcase() for name in names if name.isascii()} - names:
            return probes.exists(os.path.join(each, min(others)))
        if os.path.ismount(each):
            break
    return False
