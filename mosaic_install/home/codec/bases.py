"""Many texts in one file: `DIGEST SIZE`, a newline, the bytes and a newline, repeated.

One file costs one flush however many texts it holds.
"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BufferedReader, BytesIO, FileIO
from itertools import groupby
from typing import BinaryIO, NamedTuple, cast

from mosaic_install.closing import close_later
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, digest

_BLOCK = 2**20


class _Place(NamedTuple):
    """Offsets in a file."""

    stream: BinaryIO
    header: int
    text: int
    end: int


class Bases:
    """The texts of some such files. Each is opened only once those before it lack a text."""

    def __init__(self, *locations: str, advice: str = "Restore it from a backup.") -> None:
        self._locations, self._advice = locations, advice
        self._opened = 0
        self._streams: list[BinaryIO] = []
        self._places: dict[str, _Place] = {}

    def read(self, wanted: str) -> bytes:
        stream, _, start, end = self._place(wanted)
        data = self._slice(stream, start, end - 1)
        if digest(data) != wanted:
            raise self._damaged(stream.name, "a recorded text has been altered")
        return data

    def has(self, wanted: str) -> bool:
        while wanted not in self._places and self._opened < len(self._locations):
            with suppress(FileNotFoundError, NotADirectoryError):
                self._streams.append(_open(self._locations[self._opened]))
                close_later(self._streams[-1].close)
                self._places.update(_scan(self._streams[-1]))
            self._opened += 1
        return wanted in self._places

    def stored(self, names: Iterable[str]) -> Iterator[bytes]:
        """These texts as they are stored, digests and all, so that a reader still checks each."""
        stream, start, end = None, 0, 0
        for name in names:
            place = self._place(name)
            if place.stream is not stream or place.header != end or end - start > _BLOCK:
                if stream:
                    yield self._slice(stream, start, end)
                stream, start = place.stream, place.header
            end = place.end
        if stream:
            yield self._slice(stream, start, end)

    def close(self) -> None:
        """Let go of the files, which Windows cannot replace while they are open."""
        for stream in self._streams:
            stream.close()
        self._opened, self._streams, self._places = 0, [], {}

    def _place(self, wanted: str) -> _Place:
        if not self.has(wanted):
            raise self._damaged(" or ".join(self._locations), "a recorded text is missing")
        return self._places[wanted]

    def _slice(self, stream: BinaryIO, start: int, end: int) -> bytes:
        stream.seek(start)
        data = stream.read(end - start)
        if len(data) != end - start:
            raise self._damaged(stream.name, "a recorded text is cut short")
        return data

    def _damaged(self, location: object, cause: str) -> MosaicError:
        return MosaicError("damaged-state", f"{location} is damaged ({cause}). {self._advice}")


def _open(location: str) -> BinaryIO:
    """Windows cannot replace a file that is open, so a reader would stop every writer."""
    if sys.platform == "win32":
        with FileIO(location) as stream:
            copy = BytesIO(stream.read())
        copy.name = location
        return copy
    return FileIO(location)


def _scan(stream: BinaryIO) -> Iterator[tuple[str, _Place]]:
    """As far as the file is well formed."""
    reader = BufferedReader(cast(FileIO, stream), 2**16)  # which holds a dozen usual texts
    offset = 0
    try:
        while header := reader.readline(64):
            name, _, size = header.removesuffix(b"\n").partition(b" ")
            if not (name.isalnum() and size.isdigit() and len(size) < 12):
                return
            start = offset + len(header)
            end = start + int(size) + 1
            yield name.decode(), _Place(stream, offset, start, end)
            offset = reader.seek(end)
    finally:
        reader.detach()  # or it would close the stream


def dump_bases(blobs: Iterable[Blob], current: Bases) -> Iterator[bytes]:
    """A file of texts, piece by piece, so that it never sits in memory whole.

    Most of them are in the `current` files already, and are copied from there in long stretches.
    """
    for is_current, run in groupby(blobs, lambda blob: blob.fetch == current.read):
        if is_current:
            yield from current.stored(blob.digest for blob in run)
        else:
            yield from dump_texts((blob.digest, blob.read()) for blob in run)


def dump_texts(texts: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """The same format for any texts, each given with its digest."""
    for name, data in texts:
        yield b"%s %d\n%s\n" % (name.encode(), len(data), data)
