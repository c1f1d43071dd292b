"""The folders in the user's cache that hold clones, and unpacked and installed releases.

Each is made aside and renamed, so no run sees half of one, and none needs a lock.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from tempfile import TemporaryDirectory
from typing import Any

from mosaic_install.system.folders import cache_folder


def name_for(*key: object) -> str:
    return sha256(json.dumps(key).encode()).hexdigest()[:32]


def place(kind: str, *key: object) -> str:
    return os.path.join(cache_folder(), kind, name_for(*key))


@contextmanager
def scratch_folder() -> Iterator[str]:
    """It is not in the system's temporary folder, where some installers refuse to work."""
    parent = os.path.join(cache_folder(), "scratch")
    os.makedirs(parent, 0o700, exist_ok=True)
    with TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        yield os.path.realpath(folder)


def kept(folder: str, fill: Callable[[str], None]) -> str:
    """A folder of the cache. If it is missing, `fill` is given an empty one to make it from."""
    if not os.path.isdir(folder):
        with scratch_folder() as scratch:
            fresh = os.path.join(scratch, "fresh")
            os.mkdir(fresh)
            fill(fresh)
            os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
            try:
                os.rename(fresh, folder)
            except OSError:
                if not os.path.isdir(folder):  # else another run was quicker
                    raise
    return folder


def recall(location: str) -> Any:
    """What was last noted at a place, or None."""
    with suppress(FileNotFoundError, ValueError), open(location, "rb") as stream:
        return json.load(stream)
    return None


def note(location: str, value: object) -> None:
    if recall(location) == value:
        return
    os.makedirs(os.path.dirname(location), 0o700, exist_ok=True)
    with scratch_folder() as scratch:
        fresh = os.path.join(scratch, "fresh")
        with open(fresh, "w", encoding="ascii") as stream:
            json.dump(value, stream)
        os.replace(fresh, location)


def write_file(location: str, data: bytes, executable: bool, closed: bool) -> None:
    os.makedirs(os.path.dirname(location), exist_ok=True)
    with open(location, "wb") as stream:
        stream.write(data)
    os.chmod(location, (0o755 if executable else 0o644) & (0o700 if closed else 0o777))
