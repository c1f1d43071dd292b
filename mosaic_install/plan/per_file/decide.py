"""The decision for one file. It is one table, in which the first row that fits wins."""

from functools import cache
from typing import Literal

from mosaic_install.plan.per_file.facts import Facts

Decision = Literal[
    # For a file that the release ships:
    "keep",  # its text is right as it is
    "add",
    "bring back",  # the user deleted it, and the framework needs it
    "stay deleted",
    "update",  # it takes the release's text
    "merge",
    "rescue",  # the user's text is lifted or parked, and the file replaced or removed
    # It waits for the user, as an open item of this kind:
    "blocked",
    "taken",
    "unknown-base",
    "script",
    # For a file that the release no longer ships:
    "forget",
    "remove",
    "disown",  # it stays, as the user's own
    "retired",  # it stays, as an open item, since the user's edits are in it
    "leftover",  # it stays beside its successor, as an open item
]


@cache
def decide(facts: Facts) -> Decision:
    if facts.news == "dropped":
        return _dropped(facts)
    if facts.news == "superseded":
        return _superseded(facts)
    match facts:
        case Facts(live="blocked") | Facts(way="blocked"):
            return "blocked"
        case Facts(way="taken"):
            return "taken"
        case Facts(live="absent", has_base=False):
            return "add"
        case Facts(live="absent", keeper="framework"):
            return "bring back"
        case Facts(live="absent"):
            return "stay deleted"
        case Facts(keeper="user") | Facts(live="current"):
            return "keep"
        case Facts(live="pristine") | Facts(keeper="framework", live="outdated"):
            return "update"
        case Facts(keeper="framework", has_base=False, script=True):
            return "script"  # others may call it
        case Facts(keeper="framework"):
            return "rescue"
        case Facts(base="none"):
            return "taken"
        case Facts(base="known", news="same"):
            return "keep"
        case Facts(base="known", live="edited"):
            return "merge"
    # An outdated file may be an editor's old buffer or a change reverted on purpose.
    return "unknown-base"


def _dropped(facts: Facts) -> Decision:
    match facts:
        case Facts(live="absent" | "blocked") | Facts(keeper="user"):
            return "forget"
        case Facts(has_base=False):
            return "disown"
        case Facts(live="current" | "pristine") | Facts(keeper="framework", live="outdated"):
            return "remove"
    return "retired"


def _superseded(facts: Facts) -> Decision:
    match facts:
        case Facts(live="absent"):
            return "forget"
        case Facts(live="current" | "pristine" | "outdated"):
            return "remove"
        case Facts(live="blocked") | Facts(has_base=False, script=True):
            return "leftover"
    return "rescue"
