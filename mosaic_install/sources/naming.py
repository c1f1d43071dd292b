"""What the frameworks in a home are called."""

import os
import re
from collections.abc import Iterable

from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.sources.memory import memory_path

NEWCOMER = "\0"
"""In focus while a source is opened for no installed framework. It is nobody's name."""
_VERSION = r"v?\d+\.\d[\w.+-]*"


def name_from(location: str) -> str:
    """The last part of a path or an address, without the version and file type that may end it."""
    last = re.split(r"[/\\:]", location.rstrip("/\\").removesuffix("/.git"))[-1]
    last = re.sub(r"\.(git|zip|tgz|tar(\.\w+)?)$", "", last)
    return re.sub(rf"(?<=.)[-_@]{_VERSION}$", "", last).lstrip("-") or "files"


def new_name(home: Home, location: str) -> str:
    """The name for a source that is added. A local one called `acme/2.1` goes by `acme`.

    A framework that a home already knows by such a version keeps that name.
    """
    name = name_from(location)
    is_version = os.path.isabs(location) and re.fullmatch(_VERSION, name)
    if is_version and name not in shown_names(home):
        return name_from(os.path.dirname(os.path.normpath(location)))
    return name


def location_of(home: Home) -> str | None:
    """Where the framework in focus comes from. A folder is known only on its own machine."""
    source = home.installed().source
    if source.get("kind", "bundled") == "bundled":
        return "bundled"
    found = source.get("url") or home.json(memory_path(home)).get("path")
    return str(found) if found else None


def shown_name(home: Home) -> str:
    """The name of the framework in focus. One that has none goes by its source's."""
    return home.installed().name or name_from(location_of(home) or "")


def shown_names(home: Home) -> dict[str, str]:
    """The record's name for each framework, by the one that the user sees."""
    return {shown: name for name, shown in home.for_each(lambda: shown_name(home)).items()}


def named(home: Home, typed: Iterable[str]) -> list[str]:
    """The record's names for the frameworks that the user named, in the order added."""
    home.installed()
    known, wanted = shown_names(home), set(typed)
    if unknown := sorted(wanted - known.keys()):
        raise MosaicError(
            "unknown-framework",
            f"{home.root} has no framework named {unknown[0]}. It has {', '.join(known)}.",
        )
    return [name for shown, name in known.items() if shown in wanted]
