"""From the user's answers to a Plan. It needs only the record, never the source."""

from collections.abc import Sequence
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.checklist import UNREVIEWED, listed, within
from mosaic_install.home.items import OpenItem, parked
from mosaic_install.home.paths import REVIEW
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.items import has_rewordings, open_items, review_item
from mosaic_install.plan.migration.callers import name_callers
from mosaic_install.plan.model import Intent
from mosaic_install.plan.per_file.waiting import settled_by_hand, waiting_item
from mosaic_install.plan.resolving.cases import Case, case_of
from mosaic_install.plan.resolving.choices import Choice, Into, Whole, apply_choice
from mosaic_install.plan.resolving.reviewing import Marks, review, unread
from mosaic_install.plan.restore import managed
from mosaic_install.results.report import DISUSED


class Answer(NamedTuple):
    case: Case
    """What the user saw. The answer holds only while that is still so."""
    choice: Choice | Marks


def plan_whole(home: Home, path: str | None, choice: Whole, kind: str | None = None) -> Draft:
    """Make one choice for the items that `path` names, or for all that can take it."""
    draft = _begin(home)
    items = select(draft, path, kind)
    if isinstance(choice, Into) and not items:
        raise MosaicError(
            "unknown-path",
            f"{path} is no open item, so it has no edits to carry over. "
            f"`{home.command('status')}` lists the items.",
        )
    settled = []
    for item in items:
        try:
            with draft.focused(item.framework):
                if is_open(draft, item):
                    case = case_of(draft, item)
                    if path is None and choice == "mine" and case.form == "lift" and not case.base:
                        raise unread(item)
                    _settle(draft, case, choice)
                    settled.append(Answer(case, choice))
        except MosaicError as error:
            needs_a_side = error.kind == "conflict" and choice == "both"
            if path is None and (needs_a_side or error.kind == "needs-review"):
                draft.notes.append(str(error))
            elif path is not None or error.kind != "blocked":
                raise
    _name_callers(draft, settled)
    return draft


def _settle(draft: Draft, case: Case, choice: Choice | Marks) -> None:
    if case.form == "checklist" or isinstance(choice, Marks):
        review(draft, case.item, choice)
    else:
        apply_choice(draft, case, choice)


def _name_callers(draft: Draft, settled: Sequence[Answer]) -> None:
    """Name the scripts that call a removed file. The search reads the whole home, so it is last."""
    removed: dict[str | None, dict[str, str]] = {}
    for case, choice in settled:
        if case.form in ("leftover", "retired") and choice == "new":
            removed.setdefault(case.item.framework, {})[case.item.path] = case.item.about
    for framework, successors in removed.items():
        with draft.focused(framework):
            name_callers(draft, successors)


def _require_something_to_settle(home: Home) -> None:
    """Parked files outlast an uninstall, so they are settled without a record."""
    if not parked(home):
        home.installed()


def _begin(home: Home) -> Draft:
    """A draft whose record has caught up with what the user has settled by hand."""
    _require_something_to_settle(home)
    draft = Draft(home, Intent("resolve", "choices"))
    for name, settled in draft.for_each(lambda: settled_by_hand(draft)).items():
        install = draft.record.installs[name]
        caught_up = install._replace(files={**install.files, **settled})
        draft.record = draft.record.with_install(name, caught_up)
    return draft


def answered(home: Home, answers: Sequence[Answer]) -> Draft:
    draft = _begin(home)
    for case, choice in answers:
        with draft.focused(case.item.framework):
            if not is_open(draft, case.item) or case_of(draft, case.item) != case:
                raise MosaicError(
                    "changed",
                    f"{case.item.path} changed while you were resolving it, so it stays as it is "
                    f"now. Run `{case.item.next}` again.",
                )
            _settle(draft, case, choice)
    _name_callers(draft, answers)
    return draft


def select(home: Home, path: str | None, kind: str | None = None) -> list[OpenItem]:
    return [item for item in _items_at(home, path) if kind in (None, item.kind)]


def _items_at(home: Home, path: str | None) -> list[OpenItem]:
    """The items at a path, else those about it. Files that wait to move come first."""
    _require_something_to_settle(home)
    entries = (each for install in home.record.installs.values() for each in install.files.items())
    origins = {name: entry.lies_at for name, entry in entries if entry.lies_at}
    items = sorted(open_items(home), key=lambda item: item.path not in origins)
    if path in (None, "."):
        return items
    found = [item for item in items if item.path == path] or [
        item
        for item in items
        if path in (item.about, origins.get(item.path)) or item.path.startswith(f"{path}/")
    ]
    files = within(listed(home), path) if path != REVIEW else []
    if files and not any(item.path == path for item in found):
        is_one_file = path in (files[0].path, files[0].origin, files[0].belongs_at)
        found.append(review_item(home, files[0].path if is_one_file else path, files))
    # Windows and macOS find a file under another letter case, which names no item.
    if not found and (not home.has(path) or path.lower() in (i.path.lower() for i in items)):
        managed(home, [path])  # raises for a mistyped path, with a suggestion
    return found


def is_open(draft: Draft, item: OpenItem) -> bool:
    """Whether an item is still as it was listed. Settling one may settle or change another."""
    if item.kind in DISUSED:
        return draft.read(item.path) is not None
    if item.kind == "clash":
        return item.path in draft.installed().withheld
    if item.kind == UNREVIEWED:
        return bool(within(listed(draft), item.path))
    if item.kind == "reworded":
        return has_rewordings(draft, item.path)
    now = waiting_item(draft, item.path) if draft.installed().files[item.path].waiting else None
    return now is not None and now.kind == item.kind
