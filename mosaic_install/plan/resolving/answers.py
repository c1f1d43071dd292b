"""From the user's answers to a Plan. It needs only the record, never the source."""

from collections.abc import Iterable
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.items import OpenItem, open_items
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Intent, Plan
from mosaic_install.plan.resolving.cases import Case, case_of
from mosaic_install.plan.resolving.choices import Choice, Whole, apply_choice
from mosaic_install.plan.restore import managed


class Answer(NamedTuple):
    case: Case
    """What the user saw. The answer holds only while that is still so."""
    choice: Choice


def plan_whole(home: Home, path: str | None, choice: Whole) -> Draft:
    """Make one choice for the items that `path` names, or for all that can be settled."""
    draft = Draft(home, Intent("resolve"))
    for item in select(home, path):
        if is_open(draft, item):
            try:
                case = case_of(draft, item)
            except MosaicError as error:
                if path is None and error.kind == "blocked":
                    continue
                raise
            apply_choice(draft, case, choice)
    return draft


def plan_listing(home: Home, path: str | None) -> Plan:
    """A Plan that changes nothing, not even a stale link, and only names the items."""
    items = tuple(select(home, path))
    return Plan(
        Intent("resolve"), (), {}, {}, home.record, home.record, None, (), (), (), (), items
    )


def plan_answers(home: Home, answers: Iterable[Answer]) -> Draft:
    return answered(home, answers)


def answered(home: Home, answers: Iterable[Answer]) -> Draft:
    draft = Draft(home, Intent("resolve"))
    draft.installed()
    for case, choice in answers:
        if not is_open(draft, case.item) or case_of(draft, case.item) != case:
            raise MosaicError(
                "changed",
                f"{case.item.path} changed while you were resolving it, so it stays as it is now. "
                f"Run `{case.item.next}` again.",
            )
        apply_choice(draft, case, choice)
    return draft


def select(home: Home, path: str | None) -> list[OpenItem]:
    """The items at a path, else those about it. Files that wait to move come first."""
    install = home.installed()
    origins = {name: entry.at for name, entry in install.files.items() if entry.at}
    items = sorted(open_items(home), key=lambda item: item.path not in origins)
    if path in (None, "."):
        return items
    found = [item for item in items if item.path == path] or [
        item
        for item in items
        if path in (item.about, origins.get(item.path)) or item.path.startswith(f"{path}/")
    ]
    if not found and not home.has(path):
        managed(install, [path])  # raises for a mistyped path, with a suggestion
    return found


def is_open(home: Home, item: OpenItem) -> bool:
    if item.kind in ("leftover", "parked"):
        return home.read(item.path) is not None
    if item.kind == "reworded":
        return item in open_items(home)
    entry = home.installed().files.get(item.path)
    return entry is not None and entry.waiting == item.kind
