"""Asking several frameworks' sources in one run."""

from collections.abc import Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.sources.origin import Fetching, SourceOptions
from mosaic_install.sources.source import Source, open_source


def open_all(
    home: Home, names: Sequence[str], fetching: Fetching
) -> dict[str, Source | MosaicError]:
    """Each framework's source, or why it cannot be read."""
    opened: dict[str, Source | MosaicError] = {}
    for name in names:
        with home.focused(name):
            try:
                opened[name] = open_source(home, SourceOptions(), fetching)
            except MosaicError as error:
                opened[name] = error
    return opened
