"""Settings files that were there before a framework came, and only share a name with its own."""

from collections.abc import Iterable

from mosaic_install.home.files import Blob
from mosaic_install.plan.adoption.dating import committed_texts
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.merging.sharing import can_share, co_holders
from mosaic_install.release.release import Release
from mosaic_install.sources.source import Source
from mosaic_install.text.encoding import decode


def without_strangers(draft: Draft, source: Source) -> Source:
    """The source as adoption is to see it. What it leaves out is combined, and not adopted."""
    strangers = {
        path
        for path, file in source.release.files.items()
        if draft.has(path) and can_share(file.rule.owner, draft.format_of(path))
        if not _descends(draft, path, _texts(source, path))
    }
    if strangers and source.commits:
        committed = committed_texts(source)
        strangers -= {
            p for p in strangers if _descends(draft, p, committed.get(p, ()), mutual=True)
        }

    def without(release: Release) -> Release:
        files = {path: file for path, file in release.files.items() if path not in strangers}
        return release._replace(files=files)

    return source.changed(without) if strangers else source


def _texts(source: Source, path: str) -> Iterable[Blob]:
    yield source.release.files[path].blob
    yield from {release.files[path].blob for release in source.past() if path in release.files}


def _descends(draft: Draft, path: str, texts: Iterable[Blob], mutual: bool = False) -> bool:
    """Whether a file has most of the keys of one of these texts, beyond other frameworks' keys.

    `mutual`: they must be most of the file's keys too. Among many commits, some small text fits any
    file. A file that cannot be read by key is adoption's to judge.
    """
    from mosaic_install.merge.holdings import Slot, holdings

    def slots(data: bytes) -> set[Slot] | None:
        text = decode(data)
        found = None if text is None else holdings(text, draft.format_of(path))
        return None if found is None else {each.slot for each in found}

    data, others = draft.data(path) or b"", co_holders(draft, path)
    live = slots(data)
    if live is None:
        return not others
    taken = {slot for entry in others for slot in slots(entry.shipped.read()) or ()}
    for text in texts:
        own = (slots(text.read()) or set()) - taken
        most = max(len(own), len(live - taken)) if mutual else len(own)
        if 2 * len(own & live) > most or (text.read() == data and not others):
            return True
    return False
