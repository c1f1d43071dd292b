"""One framework's change to a file in which others have entries too.

It becomes a plain three-way merge. Where the framework's own old and new text would disturb the
others' entries, the two are made from the live file, and differ only in what comes and goes.
"""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from functools import reduce
from itertools import filterfalse

from mosaic_install.errors import MosaicError
from mosaic_install.merge.holdings import (
    Holding,
    Wanted,
    competes_with,
    empty_like,
    holdings,
    keeping,
    may_have_comments,
    without_filled,
    without_frame,
)
from mosaic_install.merge.three_way import Merged, Pick, merge
from mosaic_install.remembering import remembered
from mosaic_install.text.formats import Format

_SIDES: tuple[Pick, ...] = ("both", "new")


class Joint:
    """`others` has the text that each of the other holders has in `live`."""

    def __init__(self, path: str, form: Format, live: str, others: Sequence[str]) -> None:
        self._path, self._form = path, form
        self._empty = empty_like(live, form)
        self._others = others
        self.live = live

    def change(self, base: str, new: str) -> tuple[str, str]:
        """The base and the new text for a framework that goes from `base` to `new`.

        Either is "" when it has nothing in the file.
        """
        live = self.held(self.live)
        going, coming = self._going_and_coming(live, self.held(base), self.held(new))
        is_asked = competes_with(coming)
        disputed = set(filter(is_asked, live - going - coming))
        staying = live - going - disputed
        result = without_filled(staying | coming)

        # Its own two texts are best, since they also bring its comments and its order.
        base, new = base or self._empty, new or self._empty
        for start in () if disputed else self._own_bases(base, going | self.held(new)):
            if self._holds(self._merged(start, self.live, new), result):
                return start, new

        rest = self.keeping(self.live, staying.__contains__)
        parts = (self._part(text, coming - staying) for text in (*self._others, new))
        after = self.union(rest, *parts)
        if not result <= self.held(after):  # it would look like a wish to drop the others' entries
            return base, new
        overruled = set(filter(is_asked, going - live))  # the user has changed or deleted these
        if not (disputed or overruled or may_have_comments(self.live, self._form)):
            lacks_last_newline = self.live and not self.live.endswith("\n")
            return self.live, after.removesuffix("\n") if lacks_last_newline else after
        # A disputed key is in neither `rest` nor `leaving`, which makes it a conflict.
        leaving = self._part(base, (going & live) | overruled)
        return self.union(rest, leaving), after

    def _own_bases(self, base: str, own: Set[Holding]) -> Iterator[str]:
        """A framework's old text, and then that less the entries which it leaves to others."""
        yield base
        if not self.held(base) <= own:
            yield self.keeping(base, own.__contains__)

    def _going_and_coming(
        self, live: set[Holding], old: set[Holding], new: set[Holding]
    ) -> tuple[set[Holding], set[Holding]]:
        theirs = {each for text in self._others for each in self.held(text)}
        going = old - new - theirs
        deleted_by_user = set(filterfalse(competes_with(live), theirs))
        # Where the user has chosen another's value over this one's, that choice stands.
        lost = set(filter(competes_with(live & theirs), old - live))
        coming = set(filterfalse(competes_with(lost), new - old - deleted_by_user))
        # Where this one had its way with a key that it now gives up, another's wish counts again.
        freed = filter(competes_with(going & live), theirs - live)
        revived = filterfalse(competes_with(new | (live - going)), freed)
        return going, coming.union(revived)

    def union(self, *texts: str) -> str:
        """All their entries. Where two differ, the later text's counts."""
        filled = [text for text in texts if text.strip() not in ("", self._empty.strip())]
        return reduce(self._both, filled) if filled else self._empty

    def held(self, text: str) -> set[Holding]:
        return set(_held(text, self._form))

    def keeping(self, text: str, is_wanted: Wanted) -> str:
        return keeping(text, self._form, is_wanted) or self._empty

    def _part(self, text: str, entries: Set[Holding]) -> str:
        """Some entries of a text, to go in among another's."""
        return without_frame(self.keeping(text, entries.__contains__), self._form)

    def _holds(self, merged: Merged, entries: Set[Holding]) -> bool:
        """Whether a merge is clean, and has just these entries."""
        if merged.data is None:
            return False
        return without_filled(self.held(_as_text(merged.data))) == entries

    def _both(self, earlier: str, later: str) -> str:
        wins = self.held(later)
        loses = competes_with(wins)
        wanted = without_filled(wins | {each for each in self.held(earlier) if not loses(each)})
        merged = self._merged(self._empty, earlier, later)
        if self._holds(merged, wanted):
            return _as_text(merged.data or b"")
        ways = self._ways_to_join(self.keeping(earlier, lambda each: not loses(each)), later)
        return next((text for text in ways if without_filled(self.held(text)) == wanted), later)

    def _ways_to_join(self, earlier: str, later: str) -> Iterator[str]:
        """For two texts with no key in common. Their comments, or their order, may still clash."""
        result = self._merged(self._empty, earlier, later)
        if result.data is None:
            yield earlier + later
        for side in _SIDES:
            with suppress(MosaicError):  # it would not parse
                yield _as_text(result.pick([side] * len(result.conflicts)))

    def _merged(self, base: str, mine: str, new: str) -> Merged:
        return merge(as_bytes(base), as_bytes(mine), as_bytes(new), self._path, self._form)


@remembered(256)  # each holder of a file reads the texts of all the others
def _held(text: str, form: Format) -> frozenset[Holding]:
    return frozenset(holdings(text, form) or ())


def _as_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
