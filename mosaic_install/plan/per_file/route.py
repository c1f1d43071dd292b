"""Each file's way through an upgrade: where it lies, and where the release wants it."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from mosaic_install.home.files import Blob, Obstacle
from mosaic_install.home.record import MARK_LENGTH, REPLACED, Entry, Owner
from mosaic_install.home.view import Home
from mosaic_install.plan.per_file.linked import link_target, unlike_target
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

    def text_at(other: str) -> Blob | None:
        return shipped[other].blob if other in shipped else None

    yield from _leaving(home, standing, shipped)
    for path, new in shipped.items():
        old = standing.files.get(path)
        if old and _is_at_rest(old, new):
            continue
        origin = (old and old.lies_at) or path
        owner = shipped[origin].rule.owner if origin != path and origin in shipped else None
        target = unlike_target(home, origin, new.blob, text_at)
        entry = _next_entry(path, old, new)
        yield Route(origin, path, entry, old, origin_owner=owner, leads_to=target)


def recorded_route(home: Home, path: str) -> Route:
    """The way from a file as it is now to the installed release's text. It needs no source."""
    files = home.installed().files
    entry = files[path]
    origin = entry.lies_at or path
    owner = files[origin].owner if origin != path and origin in files else None

    def text_at(other: str) -> Blob | None:
        return files[other].shipped if other in files else None

    target = unlike_target(home, origin, entry.shipped, text_at)
    return Route(origin, path, entry, entry, origin_owner=owner, leads_to=target)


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
    twins = aliases(home, origins.values(), shipped) | _still_linked_to(home, standing, dropped)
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


def _still_linked_to(home: Home, standing: Standing, dropped: Mapping[str, Entry]) -> set[str]:
    """Of two files that were shipped alike, the one that stays may be a link to one that goes."""

    def text_at(path: str) -> Blob | None:
        return dropped[path].shipped if path in dropped else None

    texts = {entry.shipped.digest for entry in dropped.values()}
    alike = (path for path, old in standing.files.items() if old.shipped.digest in texts)
    targets = (link_target(home, path, text_at) for path in alike if path not in dropped)
    return set(filter(None, targets))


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
