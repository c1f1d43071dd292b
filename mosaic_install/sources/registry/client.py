"""What mosaic asks of a registry's client."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from mosaic_install.errors import MosaicError
from mosaic_install.sources.programs import Ended, run_program
from mosaic_install.system.programs import ONLY_ON_PATH, find_program

Tick = Callable[[], None]


class Listing(NamedTuple):
    registry: str
    """Tells one registry from another, since each may have its own package of one name."""
    versions: list[str]
    tags: dict[str, str]
    """Versions by name, such as `latest` and `next`."""


class Client(Protocol):
    wraps: bool
    """Whether its packages hold their files in one top folder."""

    def listing(self, package: str, tick: Tick) -> Listing: ...

    def download(self, package: str, version: str, folder: str, tick: Tick) -> str:
        """Put a package's archive in an empty folder, running none of it. Returns its path."""


def call(programs: Sequence[str], words: Sequence[str], tick: Tick, **settings: str) -> Ended:
    """Run the first of these programs that the user has, with all of their settings."""
    program = next(filter(None, map(find_program, programs)), None)
    if program is None:
        raise MosaicError(
            "no-client",
            f"Fetching this source needs the {programs[0]} program, which is not on PATH. "
            "Install it, or name an archive or a folder.",
        )
    return run_program([program, *words], tick, environment=os.environ | settings | ONLY_ON_PATH)


def only_file(folder: str, name: str) -> str:
    found = os.listdir(folder)
    if len(found) != 1:
        raise unreachable(name, "its client downloaded nothing")
    return os.path.join(folder, found[0])


def unreachable(name: str, cause: str) -> MosaicError:
    return MosaicError(
        "unreachable",
        f"{name} cannot be fetched ({cause}). Check the name, the connection and your registry "
        "settings, then run this again.",
    )


def altered(name: str) -> MosaicError:
    return MosaicError(
        "digest",
        f"{name} does not match the digest that its registry gives, so it was not unpacked. "
        "Run this again, and if it still differs, tell whoever runs the registry.",
    )
