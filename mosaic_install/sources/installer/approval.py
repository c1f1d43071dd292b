"""Which commands the user of this machine has typed or approved.

That is kept outside the home, since anything in a home can arrive through a dotfiles repo. An
approval holds for one command, on one source, in one home: on another source, the same words run
other code.
"""

import os

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import read_file
from mosaic_install.sources.catalogue import Visit
from mosaic_install.sources.installer.command import Command
from mosaic_install.sources.store import name_for
from mosaic_install.system.folders import approvals_folder


def take_as_approved(visit: Visit, command: Command, subdir: str) -> None:
    """Note what the user has typed: the command, or a new place for an approved one's source."""
    last = visit.origin.remembered.get("path") or visit.origin.recorded.get("url")
    was_approved = os.path.exists(
        _mark(visit, command, last, visit.origin.recorded.get("subdir", ""))
    )
    if visit.options.run is not None or was_approved:
        _approve(visit, command, subdir)


def require_approval(visit: Visit, command: Command, subdir: str) -> None:
    location = visit.origin.location
    if os.path.exists(_mark(visit, command, location, subdir)):
        return
    source = f"{location} (folder {subdir})" if subdir else location
    ask = visit.fetching.approve
    if not (ask and ask(command.text, source)):
        names = [visit.home.focus] if len(visit.home.record.installs) > 1 else []
        again = visit.home.command("upgrade", *names, "--run", command.text)
        raise MosaicError(
            "unapproved",
            f"The record in {visit.home.root} says to install {source} by running "
            f"`{command.text}`, which you have not approved on this machine. Nothing was run. "
            f"If you trust both, run `{again}`.",
        )
    _approve(visit, command, subdir)


def _approve(visit: Visit, command: Command, subdir: str) -> None:
    mark = _mark(visit, command, visit.origin.location, subdir)
    if not os.path.exists(mark):
        os.makedirs(os.path.dirname(mark), 0o700, exist_ok=True)
        with open(mark, "w", encoding="utf-8", errors="replace") as stream:
            stream.write(f"{visit.home.root}\n{visit.origin.location}\n{command.text}\n")


def _mark(visit: Visit, command: Command, location: str | None, subdir: str) -> str:
    name = name_for(os.path.realpath(visit.home.root), location, subdir, command.text)
    return os.path.join(approvals_folder(), name)


def withdraw_approvals(root: str) -> None:
    try:
        folder = approvals_folder()
    except MosaicError:  # a user with no folder has approved nothing
        return
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        mark = os.path.join(folder, name)
        if read_file(mark)[0].startswith(f"{root}\n".encode(errors="replace")):
            os.unlink(mark)
