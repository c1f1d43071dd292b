"""Running the real command in this process, where an audit hook sees each path that it touches."""

import io
import json
import os
import stat
import sys
from contextlib import redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from mosaic_install.cli.main import mosaic
from mosaic_install.errors import MosaicError

_READS = {"open", "os.listdir", "os.scandir"}
_WRITES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.link", "os.symlink"}
_WATCHED = _READS | _WRITES
_touched = None


def _audit(event, args):
    # A number is a descriptor that is open already, such as a pipe to git.
    if _touched is not None and event in _WATCHED and not isinstance(args[0], int):
        opens_to_write = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        _touched.append((str(args[0]), event in _WRITES or bool(opens_to_write)))


sys.addaudithook(_audit)


def call(story, *args, env=None, read_only=False):
    """The command's report with its exit code, or the kind of its error."""
    global _touched
    _touched = touched = []
    environment = story.env | {"MOSAIC_HOME": str(story.home)} | (env or {})
    try:
        with patch.dict(os.environ, environment, clear=True), redirect_stdout(io.StringIO()) as out:
            code = mosaic.main([*map(str, args), "--json"], standalone_mode=False)
    except MosaicError as error:
        report = {"error": error.kind, "message": str(error)}
    else:
        report = json.loads(out.getvalue()) | {"exit": code}
    finally:
        _touched = None
    assert not [path for path, _ in touched if "/secrets" in path.replace(os.sep, "/")], (
        "a private path was read"
    )
    if read_only:
        written = [path for path, writes in touched if writes and "__pycache__" not in path]
        assert not written, f"a run that should change nothing wrote: {written}"
    for file in report.get("files", ()):
        if "safety check" in file["reason"]:
            raise AssertionError(f"the plan check had to act: {file['reason']}")
    return report


class Node(NamedTuple):
    mode: int
    text: str | None
    """None for a folder."""


def scan(folder, prefix=""):
    """The home's live files and folders, by path. Mosaic's own folders are left out."""
    found = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith((".mosaic", ".backup-")):
                continue
            path, mode = prefix + entry.name, stat.S_IMODE(entry.stat().st_mode)
            if entry.is_dir():
                found[path] = Node(mode, None)
                found |= scan(entry.path, f"{path}/")
            else:
                with open(entry.path, "rb", buffering=0) as file:
                    found[path] = Node(mode, file.read().decode())
    return found
