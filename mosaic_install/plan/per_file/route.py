"""Each file's way through an upgrade: where it lies, and where the release wants it."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from mosaic_install.home import reach
from mosaic_install.home.files import Blob, File, Obstacle
from mosaic_install.home.record import MARK_LENGTH, REPLACED, Entry, Owner
from mosaic_install.home.view import Home
from mosaic_install.plan.standing import Standing
from mosaic_install.release.release import Shipped


class Route(NamedTuple):
    origin: str
    """Where the file lies, or would lie if the home had it."""
    path: str
    """Where the release ships it or, for a superseded file, its successor."""
    entry: Entry
    """Its entry under the release. The base is still the one that the live file descends from."""
    old: Entry | None
    """Its entry before the run. None if the release adds it."""
    fate: Literal["shipped", "superseded", "dropped"] = "shipped"
    origin_owner: Owner | None = None
    """The owner of another file that the release ships at `origin`."""
    leads_to: str | None = None
    """Another path, shipped with another text, whose file this one is through a link."""

    @property
    def is_move(self) -> bool:
        return self.fate == "shipped" and self.origin != self.path

    @property
    def takes_link(self) -> bool:
        """Whether a symlink moves with the file, and does not stay for one that takes its name."""
        return not self.origin_owner

    @property
    def has_news(self) -> bool:
        """Whether the release adds, drops or changes the file."""
        old, new = self.old, self.entry
        if old is None or old.base is None or self.fate != "shipped":
            return True
        return (old.shipped, old.executable) != (new.shipped, new.executable)


def routes(home: Home, standing: Standing, shipped: Mapping[str, Shipped]) -> Iterator[Route]:
    """The route of every file to which something can happen."""
    yield from _leaving(home, standing, shipped)
    for path, new in shipped.items():
        old = standing.files.get(path)
        if old and _is_at_rest(old, new):
            continue
        origin = (old and old.lies_at) or path
        owner = shipped[origin].rule.owner if origin != path and origin in shipped else None
        target = _link_target(home, origin)
        is_unlike = target in shipped and shipped[target].blob != new.blob
        entry = _next_entry(path, old, new)
        yield Route(origin, path, entry, old, "shipped", owner, target if is_unlike else None)


def recorded_route(home: Home, path: str) -> Route:
    """The way from a file as it is now to the installed release's text. It needs no source."""
    files = home.installed().files
    entry = files[path]
    origin = entry.lies_at or path
    owner = files[origin].owner if origin != path and origin in files else None
    target = _link_target(home, origin)
    is_unlike = target in files and files[target].shipped != entry.shipped
    return Route(origin, path, entry, entry, "shipped", owner, target if is_unlike else None)


def _link_target(home: Home, path: str) -> str:
    """The path of the file that a path leads to. Empty if there is no link on the way."""
    location, node = home.location(path), home.read(path)
    if isinstance(location, Obstacle):
        return ""
    is_link = isinstance(node, File) and node.link
    target = home.real.path(reach.real_if_usable(location) if is_link else location)
    return "" if target == path else target


def _is_at_rest(old: Entry, new: Shipped) -> bool:
    """Whether a file is the user's to edit and the release leaves it alone. It is not read."""
    return (
        old.shipped.digest == new.blob.digest
        and old.owner == new.rule.owner
        and old.owner not in REPLACED
        and old.executable == new.executable
        and old.closed == new.closed
        and not (old.waiting or old.guessed or old.lies_at or old.key_steps)
        and (old.base is old.shipped or old.base == old.shipped)
    )


def first_entry(path: str, new: Shipped) -> Entry:
    """The entry of a shipped file that has yet to be installed."""
    owner, overrides = new.rule.owner, new.overrides(path)
    return Entry(owner, new.blob, None, new.executable, overrides, closed=new.closed)


def _next_entry(path: str, old: Entry | None, new: Shipped) -> Entry:
    if old is None:
        return first_entry(path, new)
    owner, overrides = new.rule.owner, new.overrides(path)
    # Unchanged text stays the record's own, so that a git source need not be read for it.
    shipped = old.shipped if old.shipped == new.blob else new.blob
    return old._replace(
        owner=owner,
        shipped=shipped,
        executable=new.executable,
        closed=new.closed,
        overrides=overrides,
        claimed=old.claimed and owner in REPLACED,
        past=() if owner == "user" else remember_past(old, shipped, overrides),
    )


def _leaving(home: Home, standing: Standing, shipped: Mapping[str, Shipped]) -> Iterator[Route]:
    """The files that the release no longer ships."""
    dropped = {
        path: standing.files[path] for path in sorted(standing.files.keys() - shipped.keys())
    }
    dropped |= standing.ousted
    origins = {path: entry.lies_at or path for path, entry in dropped.items()}
    twins = aliases(home, origins.values(), shipped)
    # Of two files that were shipped alike, the one that stays may be a link to the one that goes.
    texts = {entry.shipped.digest for entry in dropped.values()}
    alike = (p for p, old in standing.files.items() if old.shipped.digest in texts and p in shipped)
    twins |= {_link_target(home, path) for path in alike}
    for path, old in dropped.items():
        origin, successor = origins[path], standing.successors.get(path)
        if origin in twins:
            continue
        if successor and successor in shipped:
            heir = _next_entry(successor, old, shipped[successor])
            if heir.replaced:
                yield Route(origin, successor, heir, old, "superseded")
                continue
        owner = shipped[origin].rule.owner if origin in shipped else None
        yield Route(origin, origin, old, old, "dropped", owner)


def aliases(home: Home, paths: Iterable[str], shipped: Iterable[str]) -> set[str]:
    """The paths that are a shipped file by another name: through a link, or a folded spelling."""
    paths = list(paths)
    if not paths:
        return set()
    names = {_folded(path.rpartition("/")[2]) for path in paths}
    namesakes = (path for path in shipped if _folded(path.rpartition("/")[2]) in names)
    by_place = {_folded(home.location(path)): path for path in namesakes}
    twins = {path: by_place.get(_folded(home.location(path)), path) for path in paths}
    return {path for path, twin in twins.items() if twin != path and home.same_place(path, twin)}


def _folded(location: str | Obstacle) -> str:
    return unicodedata.normalize("NFC", str(location)).casefold()


def remember_past(old: Entry, new: Blob, overrides: str | None) -> tuple[str, ...]:
    """Mark the text that the release drops, so that it is known if it ever comes back."""
    if old.shipped == new:
        return old.past
    past = {*old.past, old.shipped.digest[:MARK_LENGTH]} - {new.digest[:MARK_LENGTH]}
    if overrides:
        from mosaic_install.plan.lifting.addresses import marks  # most runs read no Markdown
        from mosaic_install.plan.lifting.edits import text_of

        past = (past | marks(text_of(old.shipped))) - marks(text_of(new))
    return tuple(sorted(past))
