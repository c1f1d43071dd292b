"""What a tar or a zip file holds, one member at a time."""

import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple, Self

from mosaic_install.home.files import check_size

DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)
"""What the readers raise for a broken archive, besides OSError."""

_LONGEST_PADDING = 2**20


class Member(NamedTuple):
    name: str
    kind: Literal["file", "folder", "symlink", "hard link", "device"]
    size: int
    mode: int
    read: Callable[[], bytes]
    """A file's text, or a link's target."""


def members(location: str) -> Iterator[Member]:
    """The first bytes tell the format. A tar file that holds a zip file may end as one does."""
    with open(location, "rb") as stream:
        is_zip = stream.read(4) in (b"PK\3\4", b"PK\5\6")
    return _zip_members(location) if is_zip else _tar_members(location)


def _zip_members(location: str) -> Iterator[Member]:
    with zipfile.ZipFile(location) as archive:

        def read(info: zipfile.ZipInfo) -> bytes:
            try:
                with archive.open(info) as stream:
                    return stream.read(info.file_size + 1)
            except (RuntimeError, NotImplementedError):
                raise zipfile.BadZipFile("it is encrypted, or packed in an unknown way") from None

        for info in archive.infolist():
            mode = info.external_attr >> 16 or 0o644  # Windows tools write none
            name = info.filename.replace("\\", "/")  # as some Windows tools write it
            member = Member(name, "file", info.file_size, mode, partial(read, info))
            if name.endswith("/"):
                member = member._replace(kind="folder")
            elif stat.S_ISLNK(mode):
                member = member._replace(kind="symlink")
            yield member


class _Header(tarfile.TarInfo):
    """tarfile reads a long name or an extended header whole, however large it claims to be."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        header = super().frombuf(buf, encoding, errors)
        check_size(f"{header.name} in the archive", header.size)
        return header


def _tar_members(location: str) -> Iterator[Member]:
    with tarfile.open(location, tarinfo=_Header, encoding="utf-8") as archive:

        def read(info: tarfile.TarInfo) -> bytes:
            stream = archive.extractfile(info) if info.isfile() else None
            return stream.read() if stream else info.linkname.encode(errors="surrogateescape")

        for info in archive:
            member = Member(info.name, "file", info.size, info.mode, partial(read, info))
            if info.isdir():
                member = member._replace(kind="folder")
            elif info.issym():
                member = member._replace(kind="symlink")
            elif info.islnk():
                member = member._replace(kind="hard link")
            elif not info.isfile():
                member = member._replace(kind="device")
            yield member
        # tarfile stops in silence at a header that is cut off or damaged, and the files after it
        # would seem to have left the release. Reading to the end also checks the checksum.
        archive.fileobj.seek(archive.offset)
        end = archive.fileobj.read(_LONGEST_PADDING)
        if end[: tarfile.BLOCKSIZE] != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("it is cut short")
