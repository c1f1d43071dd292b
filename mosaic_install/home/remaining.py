"""How far an interrupted run came, told from what is on the disk."""

import os
import stat
from typing import NamedTuple

from mosaic_install.home import probes, reach
from mosaic_install.home.effects import Fingerprint, entry_fingerprint
from mosaic_install.home.files import File, Node, Obstacle, changes_hands, read_regular
from mosaic_install.home.folders import upwards
from mosaic_install.home.journal import Journal, Rename

Found = Fingerprint | Obstacle | None


class Remaining(NamedTuple):
    renames: list[Rename]
    edited: set[str]
    """Paths that someone changed before the run reached them. The run must leave these alone."""


def remaining(journal: Journal) -> Remaining:
    left = Remaining([], set())
    going: set[str] = set()
    for rename in journal.renames:
        if rename.kind == "bases" or rename.is_folder:
            if _is_still_due(rename):
                left.renames.append(rename)
            continue
        now = _once_cleared(rename.place, going) if rename.adds else found_at(rename.place)
        is_left_to_hand_over = rename.before == rename.after and changes_hands(now, rename.after)
        is_done = now == rename.after and not is_left_to_hand_over
        is_gone = not rename.adds and isinstance(now, Obstacle)
        if is_done or is_gone:
            continue
        if now == rename.before or rename.is_own:
            left.renames.append(rename)
            if not rename.adds:
                going.add(rename.place)
        elif not _has_happened(rename):
            left.edited.add(rename.path)
    return left


def found_at(place: str) -> Found:
    """What stands at a place now. A link is not followed."""
    node = entry_at(place)
    return entry_fingerprint(node) if isinstance(node, File) else node


def entry_at(place: str) -> Node:
    """The same, with a file's bytes. A File with a link is the link alone."""
    try:
        mode = os.lstat(place).st_mode
        if stat.S_ISLNK(mode):
            return File(b"", 0, os.readlink(place))
        if not stat.S_ISREG(mode):
            return Obstacle(place, "is neither a file nor a link")
        return read_regular(place)
    except reach.ForeignLink as foreign:
        return Obstacle(place, foreign.cause)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _is_still_due(rename: Rename) -> bool:
    """For what is never compared. New bases are put in place again, which does no harm."""
    if rename.adds:
        return rename.kind == "bases" or probes.exists(rename.new)
    return probes.exists(rename.place)


def _once_cleared(place: str, going: set[str]) -> Found:
    """What will stand at a place when the files that are going have gone."""
    now = found_at(place)
    if now is None:
        holder = next(filter(probes.exists, upwards(place)))
        is_clear = probes.is_folder(holder) or holder in going
        return None if is_clear else Obstacle(holder, "is not a folder")
    if isinstance(now, Obstacle) and probes.is_folder(place):
        inside = (os.path.join(at, name) for at, _, names in os.walk(place) for name in names)
        return None if going.issuperset(inside) else now
    return now


def _has_happened(rename: Rename) -> bool:
    """Whether the rename was made, whatever has become of the file since."""
    return not probes.exists(rename.new) and (not rename.removes or probes.exists(rename.old))
