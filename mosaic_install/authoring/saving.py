"""Writing into an author's folder, which is no home: it gets no record and no snapshot."""

import os
import tempfile
from collections.abc import Mapping

from mosaic_install.apply import disk
from mosaic_install.home.files import File


def save_file(place: str, data: bytes, replace: bool = False) -> None:
    """Make a file appear whole. One that is there already is an error, unless `replace`."""
    folder = os.path.dirname(place)
    os.makedirs(folder, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".mosaic-", dir=folder) as stage:
        staged = os.path.join(stage, "file")
        _create(staged, data, 0o666)
        disk.flush([staged])
        if replace:
            disk.rename(staged, place)
        else:
            disk.flush(disk.twin(staged, place))
    disk.flush([folder])


def save_folder(place: str, files: Mapping[str, File]) -> None:
    """Make a folder appear whole. The rename fails if one with files in it is there already."""
    parent = os.path.dirname(place)
    os.makedirs(parent, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".mosaic-", dir=parent) as stage:
        staged = os.path.join(stage, "folder")
        write_files(staged, files)
        disk.flush(
            [os.path.join(at, name) for at, _, names in os.walk(staged) for name in (".", *names)]
        )
        disk.rename(staged, place)
    disk.flush([parent])


def write_files(folder: str, files: Mapping[str, File]) -> None:
    """Fill a new folder. Links come last, so that nothing is written through one."""
    for path, file in sorted(files.items(), key=lambda item: item[1].link is not None):
        place = os.path.join(folder, path)
        os.makedirs(os.path.dirname(place), exist_ok=True)
        if file.link:
            os.symlink(file.link, place)
        else:
            _create(place, file.data, file.mode)


def _create(place: str, data: bytes, mode: int) -> None:
    """Make a new file with this mode, less what the umask takes away."""
    with open(place, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        stream.write(data)
