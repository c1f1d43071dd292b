"""The digests of a folder source's files, so that an unchanged file need not be read again.

As in git's index, a file is known by its inode, size and times. Every write sets the change time,
and no program can set it back, so the index hides no edit.
"""

import json
import os
import sys
import time
from functools import cached_property

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_older, read_file

_WORTH_KEEPING = 200
"""Fewer files than this are hashed in about the time that the index takes to keep."""
_COARSE_STEP = 10**7
"""FAT and many network file systems count in these steps or larger, and keep no change time."""


class FolderIndex:
    """One source's part of the index."""

    def __init__(self, saved: object) -> None:
        self.saved = saved if isinstance(saved, dict) else {}
        self._began = time.time_ns()
        self._current: dict[str, str] = {}

    def look_up(self, info: os.stat_result) -> str | None:
        found = self.saved.get(key := _key(info))
        if not isinstance(found, str):
            return None
        self._current[key] = found
        return found

    def note(self, info: os.stat_result, digest: str) -> None:
        """`info` is from before the file was read."""
        # A second write within the same tick of the clock would leave the times as they are.
        if info.st_ctime_ns % _COARSE_STEP and is_older(info, self._began):
            self._current[_key(info)] = digest

    def to_save(self) -> dict[str, str]:
        # On Windows, st_ctime is when the file was made.
        is_worthless = len(self._current) < _WORTH_KEEPING or sys.platform == "win32"
        return {} if is_worthless else self._current


class SourceIndex:
    """The folders that a run has read. Only a run that changes the home saves them."""

    def __init__(self, place: str) -> None:
        self._place = place
        self._folders: dict[str, FolderIndex] = {}

    @cached_property
    def _saved(self) -> dict[str, object]:
        try:
            return {**json.loads(read_file(self._place)[0])}
        except (OSError, MosaicError, ValueError, TypeError):  # a power cut may have torn it
            return {}

    def of(self, folder: str) -> FolderIndex:
        return self._folders.setdefault(folder, FolderIndex(self._saved.get(folder)))

    def dump(self) -> bytes | None:
        """What to save, if anything."""
        folders = {name: files for name, each in self._folders.items() if (files := each.to_save())}
        return json.dumps(folders, separators=(",", ":")).encode() if folders else None


def _key(info: os.stat_result) -> str:
    return f"{info.st_ino} {info.st_size} {info.st_ctime_ns} {info.st_mtime_ns}"
