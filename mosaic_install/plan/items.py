"""Open items. Each is worked out from the home by the upgrade's own table, so none goes stale."""

from collections.abc import Iterator, Sequence

from mosaic_install.home.checklist import UNREVIEWED, Listed, listed, migrated_framework
from mosaic_install.home.files import File
from mosaic_install.home.items import OpenItem, has_reworded_heading, parked
from mosaic_install.home.paths import REVIEW
from mosaic_install.home.record import Entry
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.frameworks.ownership import owners
from mosaic_install.plan.per_file.facts import classify
from mosaic_install.plan.per_file.order import as_things_stand
from mosaic_install.plan.per_file.outcome import WHY_RETIRED, Keep, Wait, outcome_of
from mosaic_install.plan.per_file.route import recorded_route
from mosaic_install.text.encoding import decode

_WHY_READY = "Nothing holds it up any more, and it has yet to get the release's changes."


def open_items(home: Home) -> list[OpenItem]:
    draft = home if isinstance(home, Draft) else Draft(home)
    files = listed(draft)
    items = [review_item(draft, REVIEW, files)] if files else []
    on_checklist = {file.path for file in files}
    for path, note in parked(draft).items():
        if draft.has(path) and path not in on_checklist:
            with draft.focused(draft.record.holder(note.about)):
                where = f" It lies at {draft.place(path)}." if draft.site.state else ""
                items.append(_item(draft, path, "parked", note.reason + where, note.about))
    for found in draft.for_each(lambda: _framework_items(draft)).values():
        items += found
    return sorted(items)


def _framework_items(draft: Draft) -> list[OpenItem]:
    waiting = (path for path, entry in draft.installed().files.items() if entry.waiting)
    items = [*filter(None, (waiting_item(draft, path) for path in waiting))]
    return [*items, *_reworded(draft), *_left_behind(draft), *clashes(draft)]


def clashes(home: Home) -> Iterator[OpenItem]:
    """The withheld files. Where the owner ships the very same, nothing is in dispute."""
    withheld = home.installed().withheld
    taken = owners(home) if withheld else {}
    for path, entry in withheld.items():
        there, owner = home.record.entry(path), taken.get(path.lower(), "another framework")
        if not (there and there.shipped == entry.shipped):
            reason = (
                f"{home.focus} ships a file of this name too, and {owner}'s is in place. "
                f"--mine keeps {owner}'s, and --new takes {home.focus}'s."
            )
            yield _item(home, path, "clash", reason, path)


def settled_by_hand(draft: Draft) -> dict[str, Entry]:
    """The new entries of the waiting files that the user has since updated or deleted."""
    return {
        path: entry.settled()
        for path, entry in draft.installed().files.items()
        if entry.waiting and not waiting_item(draft, path)
    }


def waiting_item(draft: Draft, path: str) -> OpenItem | None:
    """What still keeps a managed file from the installed release's text, if anything does."""
    route = as_things_stand(draft, recorded_route(draft, path))
    match outcome_of(draft, route):
        case Wait(kind, reason, can_move) if not (route.is_move and can_move):
            return _item(draft, path, kind, reason, path)
        case Keep() if not route.is_move:
            return None
    return _item(draft, path, "ready", _WHY_READY, path)


def review_item(home: Home, path: str, files: Sequence[Listed]) -> OpenItem:
    """The one item for the checklist's files at `path`. That of `review` stands for them all."""
    leftovers = sum(each.kind == "leftover" for each in files)
    sentences = []
    if leftovers < len(files):
        sentences.append(
            f"No known release explains the text of {_files(len(files) - leftovers)}. "
            "It stays in force, beneath the release's, until you keep or drop it."
        )
    if leftovers:
        sentences.append(f"The old layout left {_files(leftovers)} over.")
    with home.focused(migrated_framework(home)):
        return _item(home, path, UNREVIEWED, " ".join(sentences), path)


def _files(number: int) -> str:
    return "1 file" if number == 1 else f"{number} files"


def has_rewordings(home: Home, overrides: str) -> bool:
    node = home.read(overrides)
    return isinstance(node, File) and has_reworded_heading(decode(node.data) or "")


def _reworded(home: Home) -> Iterator[OpenItem]:
    files = home.installed().files
    sources = {entry.overrides: path for path, entry in files.items() if entry.overrides}
    for overrides, path in sources.items():
        if has_rewordings(home, overrides):
            reason = f"You reworded text of {path}. Your wording yields to it until you confirm it."
            yield _item(home, overrides, "reworded", reason, path)


def _left_behind(home: Home) -> Iterator[OpenItem]:
    install = home.installed()
    for path, successor in install.leftovers.items():
        if home.read(path):
            reason = f"{successor} replaces this file. Yours stays, since others may use it."
            yield _item(home, path, "leftover", reason, successor)
    for path, entry in install.retired.items():
        if classify(entry, home.read(path)) == "edited":
            advice = "Carry them to another file with --into PATH, or keep it with --mine."
            yield _item(home, path, "retired", f"{WHY_RETIRED} {advice}", path)


def _item(home: Home, path: str, kind: str, reason: str, about: str) -> OpenItem:
    return OpenItem(path, kind, reason, about, home.command_on("resolve", path), home.focus)
