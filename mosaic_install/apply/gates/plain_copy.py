"""The home as it will be, for Windows, where few users may make the links of a `Likeness`.

It is a copy of the home alone, in a folder that only this user can read. It lacks whatever is
private, unreadable or large.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from mosaic_install.apply.gates.likeness import LARGEST_COPY, is_large
from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.files import File
from mosaic_install.home.paths import is_own
from mosaic_install.home.view import Home
from mosaic_install.plan.model import Plan
from mosaic_install.system.twins import spellings, twin


class PlainCopy:
    def __init__(self, home: Home, plan: Plan, top: str) -> None:
        self.top, self.staged = top, twin(top, home.root)
        self._home = home
        self._changed = {change.path: change.after for change in plan.changes}
        self._managed = {path for each in plan.after.installs.values() for path in each.files}

    def build(self) -> None:
        os.makedirs(self.staged)
        for path in {*self._small_files(""), *self._managed, *self._changed}:
            if not (os.path.isabs(path) or is_own(path)) and (file := self._file(path)):
                place = os.path.join(self.staged, path)
                os.makedirs(os.path.dirname(place), exist_ok=True)
                with open(place, "xb") as copy:
                    copy.write(file.data if b"\0" in file.data else self._redirected(file.data))

    def _file(self, path: str) -> File | None:
        if path in self._changed:
            return self._changed[path]
        with suppress(MosaicError):
            if isinstance(node := self._home.read_afresh(path), File):
                return node
        return None

    def _small_files(self, folder: str) -> Iterator[str]:
        with suppress(MosaicError):
            for name in self._home.names(folder):
                path = f"{folder}/{name}" if folder else name
                place = self._home.place(path)
                if probes.is_file(place) and os.path.getsize(place) <= LARGEST_COPY:
                    yield path
                elif probes.is_folder(place) and not (is_own(f"{path}/") or is_large(place)):
                    yield from self._small_files(path)

    def _redirected(self, data: bytes) -> bytes:
        """An absolute include must lead to the new text too."""
        real, staged = (map(os.fsencode, spellings(at)) for at in (self._home.root, self.staged))
        twins = dict(zip(real, staged, strict=True))
        mention = b"(?:%s)(?![\\w.-])" % b"|".join(map(re.escape, twins))
        return re.sub(mention, lambda found: twins[found[0]], data)
