"""Settings files that were there before a framework came, and only share a name with its own."""

from collections.abc import Iterable, Iterator
from functools import cache

from mosaic_install.home.files import Blob
from mosaic_install.plan.adoption.dating import committed_texts
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.merging.sharing import can_share, co_holders
from mosaic_install.release.release import Release
from mosaic_install.sources.source import Source
from mosaic_install.text.encoding import decode

_FEW = 10
"""So many keys and comments in common may be chance: many files ignore `node_modules/`."""


def without_strangers(draft: Draft, source: Source) -> Source:
    """The source as adoption is to see it. What it leaves out is combined, and not adopted."""

    @cache  # it may take a look at every file of the release
    def own_by_chance() -> int:
        return _shared_by_chance(draft, source.release)

    @cache
    def past_by_chance() -> list[tuple[Release, int]]:
        return [(release, _shared_by_chance(draft, release)) for release in source.past()]

    def shipped_at(path: str) -> Iterator[tuple[Blob, int]]:
        """Each text that was shipped at a path, and how much of it a file may have by chance."""
        yield source.release.files[path].blob, own_by_chance()
        yield from {(old.files[path].blob, n) for old, n in past_by_chance() if path in old.files}

    strangers = {
        path
        for path, file in source.release.files.items()
        if draft.has(path) and can_share(file.rule.owner, draft.format_of(path))
        if not _descends(draft, path, shipped_at(path))
    }
    if strangers and source.commits:
        committed = committed_texts(source)
        for path in sorted(strangers):
            texts = ((text, own_by_chance()) for text in committed.get(path, ()))
            if _descends(draft, path, texts, mutual=True):
                strangers.remove(path)

    def without(release: Release) -> Release:
        files = {path: file for path, file in release.files.items() if path not in strangers}
        return release._replace(files=files)

    return source.changed(without) if strangers else source


def _shared_by_chance(draft: Draft, release: Release) -> int:
    """How many keys and comments prove nothing: a few, if no other file shows the release."""
    has_others = False
    for path, file in release.files.items():
        if not can_share(file.rule.owner, draft.format_of(path)):
            if draft.has(path):
                return 0
            has_others = True
    return _FEW if has_others else 0


def _descends(
    draft: Draft, path: str, texts: Iterable[tuple[Blob, int]], mutual: bool = False
) -> bool:
    """Whether a file has most of the keys of one of these texts, beyond other frameworks' keys.

    `mutual`: they must be most of the file's keys too. Among many commits, some small text fits any
    file. A file that cannot be read by key is adoption's to judge.
    """
    from mosaic_install.merge.holdings import Slot, holdings
    from mosaic_install.text.statements import statements

    def slots(data: bytes) -> set[Slot] | None:
        text = decode(data)
        found = None if text is None else holdings(text, draft.format_of(path))
        return None if found is None else {each.slot for each in found}

    def comments(data: bytes) -> set[str]:
        found = statements(decode(data) or "", draft.format_of(path)) or ()
        return {each.text for each in found if each.text.startswith("#")}

    data, others = draft.data(path) or b"", co_holders(draft, path)
    live = slots(data)
    if live is None:
        return not others
    taken = {slot for entry in others for slot in slots(entry.shipped.read()) or ()}
    for text, by_chance in texts:
        own = (slots(text.read()) or set()) - taken
        most = max(len(own), len(live - taken)) if mutual else len(own)
        shared = len(own & live)
        if 2 * shared <= most and (text.read() != data or others):
            continue
        if not by_chance or shared > by_chance:
            return True
        if shared + len(comments(data) & comments(text.read())) > by_chance:
            return True
    return False
