"""All that comes before the first write, which a dry run does too."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from mosaic_install.apply.folding import refuse_folded
from mosaic_install.errors import MosaicError
from mosaic_install.home import probes, reach
from mosaic_install.home.files import File, Obstacle, changes_hands, check_size, read_node
from mosaic_install.home.folders import upwards
from mosaic_install.home.history import head
from mosaic_install.home.paths import HEAD, HISTORY, RECORD
from mosaic_install.home.view import Home, blocked
from mosaic_install.plan.draft import parents
from mosaic_install.plan.model import Change, Plan
from mosaic_install.system import shell
from mosaic_install.system.modes import HAS_MODES

Planner = Callable[[Home], Plan]
Progress = Callable[[str, int, int], None]
"""Told what is being done, how many parts are done, and how many there are (0: unknown)."""


class Write(NamedTuple):
    """A Change to one real folder entry. Here a File with a link is the link alone."""

    path: str
    place: str
    before: File | None
    after: File | None


class Prepared(NamedTuple):
    home: Home
    plan: Plan
    writes: list[Write]
    began: int
    """When the home was first read, in nanoseconds."""


def prepare(home: Home, planner: Planner) -> Prepared:
    began = time.time_ns()
    if home.unfinished:
        from mosaic_install.plan.undo.recovery import show_as_recovered

        show_as_recovered(home)
    home.read(HEAD)  # any run that commits from here on makes this Plan stale
    plan = planner(home)
    if plan.is_empty:
        return Prepared(home, plan, [], began)
    head(home)  # so that a dry run finds it damaged too
    writes: dict[str, Write] = {}
    for change in plan.changes:
        for write in writes_of(home, change):
            first = writes.setdefault(write.place, write)
            if first.after != write.after:
                raise MosaicError(
                    "collision",
                    f"{first.path} and {write.path} are one file, through a link, and need "
                    "different changes. Nothing was changed. Replace the link with a copy.",
                )
    needed = [w for w in writes.values() if w.before != w.after or changes_hands(w.before, w.after)]
    _check_allowed(home, plan, needed)
    check_names(needed)
    return Prepared(home, plan, needed, began)


def check_names(writes: list[Write]) -> None:
    refuse_folded((write.path, write.place) for write in writes if write.after and not write.before)
    if sys.platform == "win32":
        from mosaic_install.system.win32 import refuse_long

        refuse_long(write.place for write in writes)


def place_of(home: Home, path: str) -> str:
    """Where a path really is, or will be once a file in the way of its folder has gone."""
    place = home.location(path)
    if isinstance(place, Obstacle):
        if place.path == path:  # the name itself is impossible
            raise blocked(place)
        return place_of(home, place.path) + path[len(place.path) :].replace("/", os.sep)
    return place


def writes_of(home: Home, change: Change) -> Iterator[Write]:
    path, before, after = change
    place = place_of(home, path)
    if after:
        check_size(path, len(after.data))
    if not (before and after and after.link and before.link == after.link):
        yield Write(path, place, _link_alone(before), _link_alone(after))
    if after and after.link:
        target = reach.real(os.path.join(os.path.dirname(place), after.link))
        there = before if before and before.link == after.link else read_node(target, target)
        if isinstance(there, Obstacle):
            raise blocked(there)
        yield Write(path, target, there and there._replace(link=None), after._replace(link=None))


def _link_alone(file: File | None) -> File | None:
    return File(b"", 0, file.link) if file and file.link else file


def _check_allowed(home: Home, plan: Plan, writes: list[Write]) -> None:
    """Refuse now what would fail halfway, or would take a file from its owner."""
    user = os.geteuid() if hasattr(os, "geteuid") else None
    own = [place_of(home, path) for path in (RECORD, HEAD)]
    places = (*own, *(write.place for write in writes))
    folders = {home.real.root, *(place.rpartition(os.sep)[0] or os.sep for place in places)}
    folders |= {os.path.dirname(place_of(home, folder)) for folder in plan.folders}
    if isinstance(there := home.location(f"{HISTORY}/1"), Obstacle):
        raise blocked(there)
    for folder in sorted({existing_folder(folder) for folder in folders}):
        info = os.stat(folder)
        _check_owner(folder, info)
        is_read_only = HAS_MODES and not info.st_mode & 0o222  # Windows ignores that in a folder
        if is_read_only or not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            within = (w for w in writes if existing_folder(os.path.dirname(w.place)) == folder)
            path = next((write.path for write in within), None)
            raise _unwritable(folder, info, user, path)
    for write in writes:
        if write.place != home.real.place(write.path) and not os.path.isabs(write.path):
            for folder in parents(write.path):  # whoever owns one may have made the link
                check_user(home.place(folder))
        if not write.before or write.before.link:
            continue
        with suppress(FileNotFoundError, NotADirectoryError):  # an unfinished run may still owe it
            info = os.lstat(write.place)
            foreign = user not in (None, 0, info.st_uid)
            # A read-only file is replaced, as git does, unless it may be part of a store that
            # a link leads into. Windows cannot replace one at all.
            guarded = not info.st_mode & 0o200 and (
                user is None or write.place != os.path.normpath(home.real.place(write.path))
            )
            if foreign or (write.after and guarded):
                raise _unwritable(write.place, info, user, write.path)


def check_user(folder: str) -> None:
    folder = existing_folder(folder)
    _check_owner(folder, os.stat(folder))


def _check_owner(folder: str, info: os.stat_result) -> None:
    if reach.is_root() and not reach.is_wary() and info.st_uid != 0:
        raise MosaicError(
            "permission",
            f"{folder} belongs to {_owner(info)}, and root would leave files there that they "
            f"cannot change. Nothing was changed. Run this as {_owner(info)}, without sudo, "
            "or give --state-dir a folder of root's.",
        )


def existing_folder(folder: str) -> str:
    """A folder, or the innermost of its own that exists."""
    return next(filter(probes.is_folder, upwards(folder)), folder)


def _unwritable(
    place: str, info: os.stat_result, user: int | None, path: str | None
) -> MosaicError:
    is_own = user in (None, info.st_uid)
    fix = shell.make_writable(place) if is_own else f"sudo chown $USER {shell.quote(place)}"
    owner = "" if user is None else f" (owner: {_owner(info)})"
    mounted = hasattr(os, "statvfs") and os.statvfs(place).f_flag & os.ST_RDONLY
    advice = "Its file system is read-only" if mounted else f"Run: {fix}"
    needed = f", and {path} has to change" if path and stat.S_ISDIR(info.st_mode) else ""
    return MosaicError(
        "permission",
        f"{place} is not writable{owner}{needed}. Nothing was changed. {advice} "
        "(or, if a link leads there, replace the link with a copy).",
    )


def _owner(info: os.stat_result) -> str:
    try:
        import pwd

        return pwd.getpwuid(info.st_uid).pw_name
    except (ImportError, KeyError):
        return f"user {info.st_uid}"
