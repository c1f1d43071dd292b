"""Where each rename's files are staged: in the stage if it can be, or else near their place."""

import os
import stat
import sys
from operator import attrgetter

from mosaic_install.apply import disk
from mosaic_install.apply.prepare import existing_folder
from mosaic_install.home.folders import is_within
from mosaic_install.home.journal import Journal


def outside_prefix(stage_name: str) -> str:
    """Starts the name of each file that is staged outside that stage."""
    return f".mosaic-{stage_name}-"


def with_stems(journal: Journal) -> Journal:
    """A rename cannot cross a mount, so what may lie on another is staged on that one."""
    outside = outside_prefix(os.path.basename(journal.stage))
    folders = [os.path.dirname(rename.place) for rename in journal.renames]
    prefixes = {}
    for folder in set(folders):
        near = existing_folder(folder)
        while journal.site.path(near) in journal.effects.removed and not os.path.ismount(near):
            near = os.path.dirname(near)
        aside = _staging_folder(journal, near)
        prefixes[folder] = os.path.join(aside, outside) if aside else journal.stage + os.sep
    renames = [
        rename._replace(stem=f"{prefixes[folder]}{number}")
        for number, (rename, folder) in enumerate(zip(journal.renames, folders, strict=True))
    ]
    return journal._replace(renames=renames)


def _staging_folder(journal: Journal, near: str) -> str | None:
    """Where to stage what goes into a folder. None is the stage, which no service reads."""
    if sys.platform == "win32":  # where a new file takes its readers from the folder it is made in
        return near
    (root, state), local = journal.site, os.path.dirname(journal.stage)
    if state and is_within(near, root):
        if disk.can_rename(local, near) and not disk.is_labelled(near):
            return None
        # A service may include a whole folder, the home's top too, so go as far out as is safe.
        while is_within(near, root) and _can_stage_above(near, is_top=near == root):
            near = os.path.dirname(near)
        return near
    if is_within(near, state or root) and os.stat(near).st_dev == os.stat(local).st_dev:
        return None
    return near


def _can_stage_above(folder: str, is_top: bool) -> bool:
    above = os.path.dirname(folder)
    if above == folder or not os.access(above, os.R_OK | os.W_OK | os.X_OK):
        return False
    inner, outer = os.stat(folder), os.stat(above)
    access = attrgetter("st_uid", "st_gid", "st_mode")
    if not inner.st_mode & stat.S_IXOTH and access(inner) != access(outer):
        return False  # a closed folder's files would gain readers
    # Outside the home, nobody else may be able to swap a file, and SELinux has other labels.
    is_open = outer.st_uid != os.geteuid() or outer.st_mode & 0o022
    if is_top and (is_open or disk.is_labelled(folder)):
        return False
    return disk.can_rename(above, folder)
