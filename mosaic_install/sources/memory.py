"""Where this machine keeps what only it knows of each framework's source."""

from collections.abc import Mapping
from typing import Any

from mosaic_install.home.files import digest
from mosaic_install.home.paths import LOCAL
from mosaic_install.home.record import Record
from mosaic_install.home.view import Home

LONE_MEMORY = f"{LOCAL}/source.json"
"""That of a home's only framework."""


def memory_for(record: Record, name: str) -> str:
    """The file to write."""
    return _own_memory(name) if len(record.installs) > 1 else LONE_MEMORY


def memory_path(home: Home) -> str:
    """The file to read, for the framework in focus.

    A record that came from another machine may have gained or lost frameworks since it was written.
    """
    own = _own_memory(home.focus)
    is_first = home.focus == next(iter(home.record.installs), home.focus)
    return LONE_MEMORY if is_first and not home.has(own) else own


def tags_to_keep(
    source: Mapping[str, Any], now: Mapping[str, Any], rolled_back: Mapping[str, Any]
) -> dict[str, str]:
    """The tags installed so far. One that a rollback undoes may not move either."""
    if "tag" not in source or not rolled_back:
        return {}
    if any(now.get(key) != rolled_back.get(key) for key in ("url", "path")):
        return {}
    return {**now.get("tags", {}), source["tag"]: source.get("commit")}


def _own_memory(name: str) -> str:
    """A manifest's name may be any text, so it is no part of the file's."""
    return f"{LOCAL}/source-{digest(name.encode(errors='replace'))[:16]}.json"
