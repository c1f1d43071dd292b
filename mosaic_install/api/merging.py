"""`merge-file`: the merge on its own."""

import os

from mosaic_install.api.given import read_bytes
from mosaic_install.errors import MosaicError
from mosaic_install.merge.three_way import merge
from mosaic_install.results.merge import Merge, MergeConflict
from mosaic_install.text.encoding import decode


def merge_file(
    mine: str, base: str, new: str, name: str | None, stdout: bool, dry_run: bool, marker_size: int
) -> Merge:
    if not 1 <= marker_size <= 1000:
        raise MosaicError("usage", f"A marker size of {marker_size} is not from 1 to 1000.")
    old, ours, theirs = map(_read, (base, mine, new))
    merged = merge(old, ours, theirs, name or mine)
    # Versions that cannot be mixed are one conflict, and the user's stays as it is. An error
    # would make git give up the whole merge.
    is_whole = bool(merged.conflicts) and not merged.pieces
    data = ours if is_whole else merged.marked(marker_size)
    if not stdout and not dry_run and data != ours:
        _replace(mine, data)
    conflicts = tuple(MergeConflict(c.base, c.mine, c.new, c.line) for c in merged.conflicts)
    result = decode(data) if stdout else None
    return Merge(dry_run, mine, merged.closer, conflicts, data, stdout, result, is_whole)


def _read(path: str) -> bytes:
    try:
        return read_bytes(path)
    except OSError as error:
        raise MosaicError(
            "io", f"{path} cannot be read: {error.strerror}. Name three files: MINE BASE NEW."
        ) from error


def _replace(path: str, data: bytes) -> None:
    """Swap in the new content at once, at the far end of any symlink."""
    from mosaic_install.apply import disk

    place = os.path.realpath(path)
    if not os.path.isfile(place) or not os.access(place, os.W_OK):
        raise MosaicError("io", f"{path} is not a writable file. Use -p to print the result.")
    staged = os.path.join(os.path.dirname(place), f".mosaic-merge-{os.urandom(6).hex()}")
    try:
        disk.create(staged, [data], os.stat(place).st_mode & 0o7777, like=place)
        disk.flush([staged])
        disk.rename(staged, place)
    except OSError as error:
        raise MosaicError(
            "io", f"{path} cannot be replaced: {error.strerror}. Use -p to print the result."
        ) from error
    finally:
        disk.discard(staged)
