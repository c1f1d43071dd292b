"""Many texts in one file, as in `.mosaic/bases`."""

from collections.abc import Iterable, Iterator

from mosaic_install.closing import close_later
from mosaic_install.home.files import digest
from mosaic_install.home.record import Record, damaged


class Bases:
    """The file of recorded texts: `DIGEST SIZE`, a newline, the bytes and a newline, repeated.

    One file costs one flush however many texts it holds.
    """

    def __init__(self, location: str) -> None:
        self._location = location
        self._places: dict[str, tuple[int, int]] | None = None

    def read(self, wanted: str) -> bytes:
        try:
            if self._places is None:
                self._stream = open(self._location, "rb", buffering=0)  # noqa: SIM115
                close_later(self._stream.close)
                self._places = dict(self._scan())
            offset, size = self._places[wanted]
            self._stream.seek(offset)
            data = self._stream.read(size)
        except (FileNotFoundError, KeyError, ValueError):
            raise damaged(self._location, "a recorded text is missing") from None
        if digest(data) != wanted:
            raise damaged(self._location, "a recorded text has been altered")
        return data

    def _scan(self) -> Iterator[tuple[str, tuple[int, int]]]:
        offset = 0
        while header := self._stream.read(64).partition(b"\n")[0]:
            name, size = header.split()
            if not size.isdigit():
                raise ValueError(size)
            yield name.decode(), (offset + len(header) + 1, int(size))
            offset = self._stream.seek(offset + len(header) + int(size) + 2)

    def close(self) -> None:
        """Let go of the file, which Windows cannot replace while it is open."""
        if self._places is not None:
            self._stream.close()
            self._places = None


def dump_bases(record: Record) -> Iterator[bytes]:
    """The file of recorded texts, piece by piece, so that it never sits in memory whole."""
    return dump_texts((name, blob.read()) for name, blob in record.blobs().items())


def dump_texts(texts: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """The same format for any texts, each given with its digest."""
    for name, data in texts:
        yield b"%s %d\n%s\n" % (name.encode(), len(data), data)
