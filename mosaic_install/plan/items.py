"""Open items. Each is worked out from the home, so none goes stale.

Most homes have none, and list them without loading the planner.
"""

from collections.abc import Iterator, Sequence

from mosaic_install.home.checklist import UNREVIEWED, Listed, listed, migrated_framework
from mosaic_install.home.edited import classify
from mosaic_install.home.files import File
from mosaic_install.home.items import (
    WHY_RETIRED,
    OpenItem,
    has_reworded_heading,
    open_item,
    parked,
)
from mosaic_install.home.paths import REVIEW
from mosaic_install.home.view import Home
from mosaic_install.text.encoding import decode


def open_items(home: Home) -> list[OpenItem]:
    files = listed(home)
    items = [review_item(home, REVIEW, files)] if files else []
    on_checklist = {file.path for file in files}
    for path, note in parked(home).items():
        if home.has(path) and path not in on_checklist:
            with home.focused(home.record.holder(note.about)):
                where = f" It lies at {home.place(path)}." if home.site.state else ""
                items.append(open_item(home, path, "parked", note.reason + where, note.about))
    for found in home.for_each(lambda: _framework_items(home)).values():
        items += found
    return sorted(items)


def _framework_items(home: Home) -> list[OpenItem]:
    return [*_waiting(home), *_reworded(home), *_left_behind(home), *clashes(home)]


def _waiting(home: Home) -> Iterator[OpenItem]:
    if paths := [path for path, entry in home.installed().files.items() if entry.waiting]:
        from mosaic_install.plan.draft import Draft
        from mosaic_install.plan.per_file.waiting import waiting_item

        draft = home if isinstance(home, Draft) else Draft(home)
        yield from filter(None, (waiting_item(draft, path) for path in paths))


def clashes(home: Home) -> Iterator[OpenItem]:
    """The withheld files. Where the owner ships the very same, nothing is in dispute."""
    withheld = home.installed().withheld
    if not withheld:
        return
    from mosaic_install.plan.frameworks.ownership import owners

    taken = owners(home)
    for path, entry in withheld.items():
        there, owner = home.record.entry(path), taken.get(path.lower(), "another framework")
        if not (there and there.shipped == entry.shipped):
            reason = (
                f"{home.focus} ships a file of this name too, and {owner}'s is in place. "
                f"--mine keeps {owner}'s, and --new takes {home.focus}'s."
            )
            yield open_item(home, path, "clash", reason, path)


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
        return open_item(home, path, UNREVIEWED, " ".join(sentences), path)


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
            yield open_item(home, overrides, "reworded", reason, path)


def _left_behind(home: Home) -> Iterator[OpenItem]:
    install = home.installed()
    for path, successor in install.leftovers.items():
        if home.read(path):
            reason = f"{successor} replaces this file. Yours stays, since others may use it."
            yield open_item(home, path, "leftover", reason, successor)
    for path, entry in install.retired.items():
        if classify(entry, home.read(path)) == "edited":
            advice = "Carry them to another file with --into PATH, or keep it with --mine."
            yield open_item(home, path, "retired", f"{WHY_RETIRED} {advice}", path)
