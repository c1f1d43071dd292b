"""Getting ready to start a harness. The files written here lie outside the home."""

import os
import time
from contextlib import suppress

from mosaic_install.agents.harness.routes import JOINED, Handover
from mosaic_install.apply import disk
from mosaic_install.apply.prepare import check_user
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File, read_node
from mosaic_install.system.modes import as_kept
from mosaic_install.system.programs import find_program

_JOINED_SECONDS = 24 * 3600
"""How long a file made for one launch is kept. The harness reads it as it starts."""


def find_harness(name: str) -> str:
    if program := find_program(name):
        return program
    raise MosaicError(
        "no-harness", f"There is no `{name}` on your PATH. Install it, then run this again."
    )


def write_files(handover: Handover) -> None:
    for path, text in handover.files.items():
        _write_privately(path, text.encode(errors="surrogateescape"))
        _sweep(os.path.dirname(path))


def _write_privately(path: str, data: bytes) -> None:
    """Replace a file in one step, since a running session may read it at any time."""
    folder = os.path.dirname(path)
    check_user(folder)
    if read_node(path, path) == File(data, as_kept(0o600)):
        os.utime(path)
        return
    os.makedirs(folder, 0o700, exist_ok=True)
    staged = f"{path}.{os.urandom(4).hex()}"
    try:
        with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            stream.write(data)
        disk.rename(staged, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(staged)


def _sweep(folder: str) -> None:
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):  # another launch was quicker
            joined = entry.name.startswith(JOINED)
            if joined and time.time() - entry.stat().st_mtime > _JOINED_SECONDS:
                os.remove(entry.path)
