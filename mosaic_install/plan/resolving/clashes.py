"""Settling which of two frameworks has a path. The other skips it from then on."""

from mosaic_install.errors import MosaicError
from mosaic_install.home.edited import is_unedited
from mosaic_install.home.record import Install
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.frameworks.ownership import owners
from mosaic_install.plan.frameworks.roster import take_freed_paths
from mosaic_install.plan.keeping.parking import park
from mosaic_install.plan.model import FileReport


def give_way(draft: Draft, path: str) -> None:
    """The framework in focus does without the file that it has been waiting to install."""
    draft.install = _without(draft.installed(), path)
    draft.report(
        FileReport(path, "user", "keep", f"{draft.focus} skips it from now on.", yours=True)
    )


def take_over(draft: Draft, path: str) -> None:
    """The framework in focus gets the path. What the user wrote in the other's file is parked."""
    while owner := owners(draft).get(path.lower()):
        with draft.focused(owner):
            _give_up(draft, path)
    take_freed_paths(draft)


def _give_up(draft: Draft, wanted: str) -> None:
    install = draft.installed()
    path = next((path for path in install.files if path.lower() == wanted.lower()), None)
    if path is None:
        raise MosaicError(
            "conflict",
            f"{draft.focus} needs {wanted}, as a stamp or for a file that waits to move. "
            "Keep it with --mine.",
        )
    entry, live = install.files[path], draft.data(path)
    if live is not None:
        if not is_unedited(entry, live):
            reason = f"You had edited {draft.focus}'s file, and another has taken its place."
            place = park(draft, path, live, path, reason, entry.base)
            draft.report(FileReport(place, "user", "park", reason, path, yours=True))
        draft.remove(path)
    draft.install = _without(install, path)


def _without(install: Install, path: str) -> Install:
    return install._replace(
        files={other: entry for other, entry in install.files.items() if other != path},
        withheld={other: entry for other, entry in install.withheld.items() if other != path},
        parts=install.parts.skipping(path),
    )
