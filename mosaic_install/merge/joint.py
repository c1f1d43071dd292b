"""One framework's change to a file in which others have entries too.

It becomes a plain three-way merge. Its base and its new text are what all the holders ask for
together, before and after, so that only this framework's own entries differ between the two.
"""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from functools import reduce

from mosaic_install.errors import MosaicError
from mosaic_install.merge.holdings import Holding, Wanted, empty_like, holdings, keeping
from mosaic_install.merge.three_way import Merged, Pick, merge
from mosaic_install.text.formats import Format

_SIDES: tuple[Pick, ...] = ("both", "new")
_COMMENTS = ("#", ";", "//")


class Joint:
    """`others` has the text that each of the other holders has in `live`."""

    def __init__(self, path: str, form: Format, live: str, others: Sequence[str]) -> None:
        self._path, self._form = path, form
        self._empty = empty_like(live, form)
        self.live = live
        self.others = self.union(*others)
        self._held_by_others = {each for text in others for each in self.held(text)}

    def change(self, base: str, new: str) -> tuple[str, str]:
        """The base and the new text for a framework that goes from `base` to `new`."""
        old, coming = self.held(base), self.held(new)
        asked = {each.slot for each in coming - old}
        # The base leaves out a key that another wants otherwise, which makes that a conflict.
        disputed = {each for each in self._held_by_others - coming if each.slot in asked}
        before = self.union(self._without(self.others, disputed), self._without(base, disputed))
        return self._with_users_entries(before, self.union(self.others, new))

    def withdrawal(self, base: str) -> tuple[str, str]:
        """The same for one that leaves. An entry that the user has changed is theirs, and stays."""
        gone = self.held(base) - self.held(self.live)
        before, after = self.union(self.others, self._without(base, gone)), self.others
        changed = {each.slot for each in gone}
        own = self.keeping(self.live, lambda each: each.slot in changed)
        before, after = self.union(before, own), self.union(after, own)
        return self._with_users_entries(before, after)

    def union(self, *texts: str) -> str:
        """All their entries. Where two differ, the later text's counts."""
        filled = [text for text in texts if text.strip() not in ("", self._empty.strip())]
        return reduce(self._both, filled) if filled else self._empty

    def held(self, text: str) -> set[Holding]:
        return holdings(text, self._form) or set()

    def keeping(self, text: str, is_wanted: Wanted) -> str:
        return keeping(text, self._form, is_wanted) or self._empty

    def _with_users_entries(self, before: str, after: str) -> tuple[str, str]:
        """A map or list that a framework withdraws lives on for what the user has put in it."""
        known = {each.slot for each in self.held(before) | self.held(after)}
        own = self.keeping(self.live, lambda each: each.slot not in known)
        own = _without_comments_of(before, own)
        return self.union(own, before), self.union(own, after)

    def _without(self, text: str, unwanted: Set[Holding]) -> str:
        if unwanted.isdisjoint(self.held(text)):
            return text
        return self.keeping(text, lambda each: each not in unwanted)

    def _both(self, earlier: str, later: str) -> str:
        wins = self.held(later)
        slots = {each.slot for each in wins}
        merged = self._merged(earlier, later).data
        if merged is not None and wins <= self.held(_as_text(merged)):
            return _as_text(merged)
        earlier = self.keeping(earlier, lambda each: each.slot not in slots)
        wanted = wins | self.held(earlier)
        ways = self._ways_to_join(earlier, later)
        return next((text for text in ways if self.held(text) == wanted), later)

    def _ways_to_join(self, earlier: str, later: str) -> Iterator[str]:
        """For two texts with no key in common. Their comments, or their order, may still clash."""
        result = self._merged(earlier, later)
        if result.data is None:
            yield earlier + later
        for side in _SIDES:
            with suppress(MosaicError):  # it would not parse
                yield _as_text(result.pick([side] * len(result.conflicts)))

    def _merged(self, earlier: str, later: str) -> Merged:
        base, mine, new = (as_bytes(text) for text in (self._empty, earlier, later))
        return merge(base, mine, new, self._path, self._form)


def _without_comments_of(other: str, text: str) -> str:
    comments = {line.strip() for line in other.split("\n") if line.lstrip().startswith(_COMMENTS)}
    return "\n".join(line for line in text.split("\n") if line.strip() not in comments)


def _as_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
