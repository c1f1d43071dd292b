"""The notes on an upgrade for a user who has built on the law.

Weighing a contract adds much to a small upgrade, so that code is loaded only for such a user.
"""

from mosaic_install.agents.law.layout import layout_of
from mosaic_install.errors import MosaicError
from mosaic_install.home.edited import is_unedited
from mosaic_install.home.view import Home


def upgrade_notes(before: Home, after: Home) -> list[str]:
    try:
        if not _has_own_text(after):
            return []
        from mosaic_install.agents.contract.impact import impact

        return impact(before, after)
    except (MosaicError, OSError) as error:
        return [f"Your policy could not be checked against this release. {error}"]


def _has_own_text(home: Home) -> bool:
    """Whether any part of the contract may hold something that the user wrote."""
    layout = layout_of(home)
    if layout.has_own_frameworks(home):
        return True
    if any(home.names(part.folder) for part in layout.parts if part.folder):
        return True
    files = [part.path for part in layout.parts if not (part.folder or part.per_runtime)]
    return any(_is_own(home, path) for path in (*files, layout.rules) if path)


def _is_own(home: Home, path: str) -> bool:
    entry, data = home.installed().files.get(path), home.data(path)
    return data is not None and not (entry and is_unedited(entry, data))
