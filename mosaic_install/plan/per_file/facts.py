"""All that the decision for a file depends on, read from the home."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from mosaic_install.home.edited import Live, classify
from mosaic_install.home.files import Blob, File, Node, Obstacle
from mosaic_install.home.record import Entry
from mosaic_install.masking import has_secret
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.earlier import Earlier, is_stale
from mosaic_install.plan.per_file.route import Route
from mosaic_install.text.encoding import decode, same

Keeper = Literal["framework", "both", "user"]
"""Whose text the file holds: it is replaced, merged, or left alone."""

Base = Literal[
    "known",
    "guessed",
    "lost",  # it came from a release that is not known
    "none",  # the framework never installed it
]
News = Literal["same", "changed", "superseded", "dropped"]
Way = Literal["clear", "taken", "blocked"]


class Facts(NamedTuple):
    keeper: Keeper
    base: Base
    live: Live
    news: News
    """What the release does to the base."""
    way: Way = "clear"
    """Whether a file that has to move can."""
    script: bool = False

    @property
    def has_base(self) -> bool:
        return self.base in ("known", "guessed")


def no_earlier_releases(path: str) -> Iterable[Blob]:
    """For the commands that work without a source."""
    return ()


def gather(draft: Draft, route: Route, earlier: Earlier = no_earlier_releases) -> Facts:
    entry, node = route.entry, draft.read(route.origin)
    live = classify(entry, node, draft.digest)
    if live == "edited" and isinstance(node, File) and entry.owner != "user":
        # Past releases are slow to open, and only a file that is to be replaced needs them.
        needs_past = entry.replaced and route.fate != "dropped"
        olds = dict.fromkeys([*earlier(route.origin), *earlier(route.path)] if needs_past else ())
        if is_stale(node.data, entry, olds) and not _only_adds_breaks(entry, node.data):
            live = "outdated"
    news: News = "same" if entry.base == entry.shipped else "changed"
    return Facts(
        keeper="framework" if entry.replaced else "user" if entry.owner == "user" else "both",
        base=_base(entry),
        live=live,
        news=news if route.fate == "shipped" else route.fate,
        way=way_of(draft, route),
        script=is_script(entry, node),
    )


def _only_adds_breaks(entry: Entry, edited: bytes) -> bool:
    return entry.base is not None and same(entry.base.read(), edited)


def is_script(entry: Entry, node: Node) -> bool:
    return isinstance(node, File) and (entry.executable or node.data.startswith(b"#!"))


def way_of(draft: Draft, route: Route) -> Way:
    if not route.is_move:
        return "clear"
    from mosaic_install.plan.keeping.privacy import why_exposed  # most runs move nothing

    there = draft.read(route.path)
    if there is None or draft.blocks_itself(route.origin, route.path):
        is_exposed = why_exposed(draft, route.origin, route.path, route.takes_link)
        return "blocked" if is_exposed and not _will_be_ignored(draft, route) else "clear"
    return "blocked" if isinstance(there, Obstacle) else "taken"


def _will_be_ignored(draft: Draft, route: Route) -> bool:
    """A secret's file is ignored under any name, as the last step of the plan."""
    from mosaic_install.plan.keeping.custody import custody_of
    from mosaic_install.plan.keeping.ignoring import can_keep_out

    file, origin = draft.home.read(route.origin), route.origin
    if not (route.entry.closed and isinstance(file, File) and has_secret(decode(file.data) or "")):
        return False
    return not custody_of(draft, origin).filter and can_keep_out(draft, route.path)


def _base(entry: Entry) -> Base:
    if entry.base:
        return "guessed" if entry.guessed else "known"
    return "lost" if entry.guessed else "none"
