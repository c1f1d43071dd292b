"""Many texts in one file, as in `.mosaic/bases`."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from mosaic_install.closing import close_later
from mosaic_install.home.files import digest
from mosaic_install.home.record import Record, damaged

_BLOCK = 2**20


class _Place(NamedTuple):
    """Offsets in the file."""

    header: int
    text: int
    end: int


class Bases:
    """The file of recorded texts: `DIGEST SIZE`, a newline, the bytes and a newline, repeated.

    One file costs one flush however many texts it holds.
    """

    def __init__(self, location: str) -> None:
        self._location = location
        self._places: dict[str, _Place] | None = None

    def read(self, wanted: str) -> bytes:
        _, start, end = self._place(wanted)
        data = self._slice(start, end - 1)
        if digest(data) != wanted:
            raise damaged(self._location, "a recorded text has been altered")
        return data

    def stored(self, names: Iterable[str]) -> Iterator[bytes]:
        """These texts as the file has them, digests and all, so that a reader still checks each."""
        start = end = 0
        for name in names:
            place = self._place(name)
            if place.header != end or end - start > _BLOCK:
                yield self._slice(start, end)
                start = place.header
            end = place.end
        yield self._slice(start, end)

    def _place(self, wanted: str) -> _Place:
        try:
            if self._places is None:
                self._stream = open(self._location, "rb", buffering=0)  # noqa: SIM115
                close_later(self._stream.close)
                self._places = dict(self._scan())
            return self._places[wanted]
        except (FileNotFoundError, KeyError, ValueError):
            raise damaged(self._location, "a recorded text is missing") from None

    def _slice(self, start: int, end: int) -> bytes:
        self._stream.seek(start)
        data = self._stream.read(end - start)
        if len(data) != end - start:
            raise damaged(self._location, "a recorded text is cut short")
        return data

    def _scan(self) -> Iterator[tuple[str, _Place]]:
        offset = 0
        while header := self._stream.read(64).partition(b"\n")[0]:
            name, size = header.split()
            if not size.isdigit():
                raise ValueError(size)
            start = offset + len(header) + 1
            place = _Place(offset, start, start + int(size) + 1)
            yield name.decode(), place
            offset = self._stream.seek(place.end)

    def close(self) -> None:
        """Let go of the file, which Windows cannot replace while it is open."""
        if self._places is not None:
            self._stream.close()
            self._places = None


def dump_bases(record: Record, current: Bases) -> Iterator[bytes]:
    """The file of recorded texts, piece by piece, so that it never sits in memory whole.

    Most of them are in the `current` file already, and are copied from it in long stretches.
    """
    blobs = record.blobs().values()
    for is_current, run in groupby(blobs, lambda blob: blob.fetch == current.read):
        if is_current:
            yield from current.stored(blob.digest for blob in run)
        else:
            yield from dump_texts((blob.digest, blob.read()) for blob in run)


def dump_texts(texts: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """The same format for any texts, each given with its digest."""
    for name, data in texts:
        yield b"%s %d\n%s\n" % (name.encode(), len(data), data)
