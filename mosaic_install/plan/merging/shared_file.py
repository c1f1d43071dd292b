"""The texts of a file in which several have entries, as one framework deals with them."""

import json

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, File, LocalText, digest
from mosaic_install.home.record import LOCAL_MARK, Entry
from mosaic_install.merge.holdings import Holding, competes_with, holdings
from mosaic_install.merge.joint import Joint, as_bytes
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.merging.merges import merged
from mosaic_install.plan.merging.sharing import co_holders
from mosaic_install.text.encoding import decode


class SharedFile:
    """`entry` is that of the framework in focus. `live` stands in for the draft's text."""

    def __init__(self, draft: Draft, path: str, entry: Entry, live: bytes | None = None) -> None:
        self._draft, self._path, self._entry = draft, path, entry
        self._form = draft.format_of(path)
        self._others = co_holders(draft, path)
        self.live = (draft.data(path) if live is None else live) or b""
        self._base, self._new = _delivered(entry), _text(entry.shipped)
        others = [_delivered(other) for other in self._others]
        self._joint = Joint(path, self._form, decode(self.live) or "", others)
        self._users: list[str] = []
        if entry.yours:  # the user is one more holder
            marks = _marks(entry)
            shipped = self._joint.union(self._new, self._base)
            own = self._joint.keeping(shipped, lambda each: _mark(each) in marks)
            self._users = [own]
            self._joint = Joint(path, self._form, self._joint.live, [own, *others])

    @property
    def has_entries(self) -> bool:
        """Whether both the live file and the shipped one can be read by key."""
        return self._parses(self.live) and self._parses(self._entry.shipped.read())

    @property
    def is_broken(self) -> bool:
        """Whether the framework has entries in it, which cannot be found now."""
        return bool(self._joint.held(self._base)) and not self._parses(self.live)

    def _parses(self, data: bytes) -> bool:
        text = decode(data)
        return text is not None and holdings(text, self._form) is not None

    def change(self) -> tuple[bytes, bytes]:
        """The base and the new text of the merge that brings in the shipped entries."""
        holders = [*self._users, *map(self._in_the_way, self._others)]
        joint = Joint(self._path, self._form, self._joint.live, holders)
        base, new = joint.change(self._base, self._new)
        return as_bytes(base), as_bytes(new)

    def _in_the_way(self, other: Entry) -> str:
        """What another has put in the file, less the values that it waits to change as we do."""
        delivered, held = _delivered(other), self._joint.held
        if not other.waiting:
            return delivered
        agreed = held(_text(other.shipped)) & held(self._new)
        is_outdated = competes_with(agreed - held(delivered))
        return self._joint.keeping(delivered, lambda each: not is_outdated(each))

    def withdrawn(self) -> bytes | None:
        """The file without this framework's entries. None if nothing would be left of it."""
        if not self.has_entries:
            return self.live
        base, new = map(as_bytes, self._joint.change(self._base, ""))
        result = merged(self._draft, self._path, base, self.live, new)
        try:
            data = result.pick(["mine"] * len(result.conflicts))
        except MosaicError:  # it would not parse
            return self.live
        is_empty = "".join((decode(data) or "").split()) in ("", "{}", "[]")
        node = self._draft.read(self._path)
        is_link = isinstance(node, File) and node.link  # which only the user can have made
        return None if is_empty and not (self._others or is_link) else data

    def can_withdraw_all(self) -> bool:
        """Whether `withdrawn` has none of the entries that this framework put in the file."""
        rest = self._joint.held(decode(self.withdrawn() or b"") or "")
        return self.has_entries and rest.isdisjoint(self._joint.held(self._base))

    def with_users_own(self) -> Entry:
        """The entry, with what the user had in the file before any framework brought it."""
        held = self._joint.held
        old = self._draft.home.install and self._draft.home.install.files.get(self._path)
        texts = [_text(entry.shipped) for entry in (*self._others, *filter(None, [old]))]
        brought = {each for text in (self._base, *texts) for each in held(text)}
        known = {mark for entry in (self._entry, *self._others) for mark in _marks(entry)}
        own = held(self._joint.live) - brought
        known.update(map(_mark, own))
        yours = known.intersection(map(_mark, held(self._base) | held(self._new)))
        was_users = bool(own) or not held(self._joint.live)
        joins_user = was_users and self.has_entries and not self._entry.base
        # What it brings in among others keeps their order, even after they have left.
        joins_others = bool(self._others) and self._entry.base != self._entry.shipped
        joined = self._entry.joined or joins_user or joins_others
        return self._marked(yours, joined)

    def with_all_as_users(self) -> Entry:
        """The entry, for a file of the user's that takes the place of the shipped one."""
        held = self._joint.held
        yours = set(map(_mark, held(self._joint.live) & held(self._new)))
        return self._marked(yours, joined=self.has_entries)

    def _marked(self, yours: set[str], joined: bool) -> Entry:
        if isinstance(self._entry.shipped, LocalText):  # an entry may hold an answer
            template = self._entry.shipped.shareable
            shareable = set(map(_mark, self._joint.held(_text(template)))) if template else set()
            yours = {mark if mark in shareable else LOCAL_MARK + mark for mark in yours}
        return self._entry._replace(joined=joined, yours=tuple(sorted(yours)))

    def unedited(self) -> bytes:
        """The file as it would be if only the frameworks had written it, in its present layout."""
        joint = self._joint
        texts = [self._base or self._new, *map(_delivered, self._others)]
        shipped = {each for text in texts for each in joint.held(text)}
        live = joint.held(joint.live)
        slots = {each.slot for each in live & shipped}

        def is_missing(each: Holding) -> bool:
            return each.slot not in slots and bool(each.value)  # an empty list may have been filled

        with_missing = (text for text in texts if any(map(is_missing, joint.held(text))))
        rest = joint.union(*(joint.keeping(text, is_missing) for text in with_missing))
        if live <= shipped and self.has_entries and not joint.held(rest):
            return self.live
        return as_bytes(joint.union(joint.keeping(joint.live, shipped.__contains__), rest))

    def as_shipped(self) -> bytes:
        """All that the frameworks ship for it, and nothing else."""
        texts = (_text(entry.shipped) for entry in (*self._others, self._entry))
        return as_bytes(self._joint.union(*texts))


def _delivered(entry: Entry) -> str:
    """What a framework has put in the file."""
    return _text(entry.base) if entry.base and not entry.guessed else ""


def _text(blob: Blob) -> str:
    return decode(blob.read()) or ""


def _marks(entry: Entry) -> set[str]:
    return {mark.removeprefix(LOCAL_MARK) for mark in entry.yours}


def _mark(holding: Holding) -> str:
    """Marks are stored, so the same entry must give the same one in every later version."""
    return digest(json.dumps(holding).encode())[:12]
