"""Which files several may hold entries in: the frameworks that ship them, and the user."""

from mosaic_install.home.record import Entry, Owner
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.text.formats import Format


def can_share(owner: Owner, form: Format) -> bool:
    return owner == "seeded" and form.is_keyed


def co_holders(home: Home, path: str) -> list[Entry]:
    """The entries that the frameworks out of focus have at a path."""
    installs = home.record.installs
    if len(installs) < 2 and (home.focus in installs or not installs):
        return []
    others = (install for name, install in installs.items() if name != home.focus)
    return [install.files[path] for install in others if path in install.files]


def is_shared(draft: Draft, path: str, entry: Entry) -> bool:
    """Whether the file at a path is not the framework's alone, but for the user's later edits."""
    if entry.owner != "seeded" or entry.lies_at:
        return False
    has_others = entry.joined or entry.yours or co_holders(draft, path)
    is_first_meeting = not (entry.base or entry.guessed) and draft.has(path)
    return bool(has_others or is_first_meeting) and draft.format_of(path).is_keyed
