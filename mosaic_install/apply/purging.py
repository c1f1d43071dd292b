"""Deleting what mosaic keeps, once nothing is installed. A purge that dies can be run again."""

import os
from collections.abc import Collection
from contextlib import suppress

from mosaic_install.apply import disk
from mosaic_install.apply.lock import LOCK_FILES, locked
from mosaic_install.apply.prepare import Progress, check_user
from mosaic_install.errors import MosaicError
from mosaic_install.home import probes, state_folder
from mosaic_install.home.items import parked
from mosaic_install.home.journal import interrupted
from mosaic_install.home.paths import LOCAL, OWN_FOLDER, SNAPSHOT_PREFIX
from mosaic_install.home.site import Site
from mosaic_install.home.snapshots import INDEX
from mosaic_install.home.view import Home
from mosaic_install.opening.reading import open_home


def purgeable(home: Home) -> list[str]:
    """The folders to delete. One that only has a snapshot's name is not mosaic's, and stays."""
    named = (name for name in home.names("") if name.startswith(SNAPSHOT_PREFIX))
    snapshots = [name for name in named if probes.exists(home.place(f"{name}/{INDEX}"))]
    return [*snapshots, OWN_FOLDER] if probes.exists(home.place(OWN_FOLDER)) else snapshots


def purge(site: Site, progress: Progress) -> None:
    with state_folder.entered(site):
        check_user(site.root)
        with locked(site, lambda holder: progress(holder, 0, 0)):
            home = open_home(site)
            if home.record.installs or interrupted(site):
                raise MosaicError(
                    "busy", f"Another mosaic has just installed in {site.root}. Run this again."
                )
            staying = (*LOCK_FILES, *parked(home))
            for name in purgeable(home):
                if name != OWN_FOLDER:  # so that half a snapshot is never left under its name
                    disk.rename(site.place(name), site.place(f"{LOCAL}/{name}"))
            _empty(site, OWN_FOLDER, staying)
            disk.set_attribute(home.real.root, state_folder.POINTER, None)
        for folder in (site.place(LOCAL), site.place(OWN_FOLDER), *filter(None, site)):
            with suppress(OSError):  # something of the user's is in it
                disk.remove_folder(folder)


def _empty(site: Site, folder: str, staying: Collection[str]) -> None:
    for name in os.listdir(site.place(folder)):
        path = f"{folder}/{name}"
        if any(each.startswith(f"{path}/") for each in staying):
            _empty(site, path, staying)
        elif path not in staying:
            disk.discard(site.place(path))
