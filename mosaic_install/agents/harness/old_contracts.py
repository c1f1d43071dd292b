"""Contracts that a legacy launcher copied into a harness's file, where they are a second law."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from mosaic_install.agents.harness import loading, runtimes
from mosaic_install.agents.harness.block import HarnessFile
from mosaic_install.agents.harness.runtimes import Runtime
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File
from mosaic_install.home.paths import SNAPSHOT_PREFIX
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.edits import words
from mosaic_install.plan.model import FileReport
from mosaic_install.text.encoding import decode, split_lines
from mosaic_install.text.formats import MARKDOWN, format_of
from mosaic_install.text.markdown import split

_FEWEST_BLOCKS = 5
"""Less than this is a quotation, and not a copy."""


class OldContract(NamedTuple):
    path: str
    page: HarnessFile
    known: set[str]
    """The words of each block that the launcher wrote."""

    @property
    def advice(self) -> str:
        return (
            f"{self.path} holds an old contract from the legacy launcher, so two laws would load. "
            "`mosaic doctor` offers to remove it, and keeps the rest of the file."
        )


class _Past(NamedTuple):
    blocks: set[str]
    is_law: bool
    """Whether it lay at the top of a legacy home, and was not the user's."""


def find(home: Home, among: Iterable[Runtime]) -> list[OldContract]:
    if "legacy" not in home.installed().manifest:
        return []
    pages = {path: page for path, page in _pages(home, among) if page.own_text.strip()}
    pasts = list(_past_files(home)) if pages else []
    found = []
    for path, page in pages.items():
        present = _blocks(page.own_text)
        copied = [past for past in pasts if 2 * len(past.blocks & present) > len(past.blocks)]
        if any(past.is_law and len(past.blocks & present) >= _FEWEST_BLOCKS for past in copied):
            found.append(OldContract(path, page, set().union(*(past.blocks for past in copied))))
    return found


def mention(draft: Draft) -> None:
    draft.notes += (old.advice for old in find(draft, runtimes.installed(draft).values()))


def remove(draft: Draft) -> None:
    for path, page, known in find(draft, runtimes.installed(draft).values()):
        rest = page._replace(before=_without(page.before, known), after=_without(page.after, known))
        if page.body is not None:
            draft.write(path, rest.with_block(page.body, sealed=page.seal))
        else:
            draft.write(path, rest.without_block())
        reason = (
            "The old contract that the legacy launcher wrote here is removed, so that two laws "
            "do not load. All other text stays. `mosaic link` puts the current one here."
        )
        draft.report(FileReport(path, "user", "update", reason, yours=True))


def _pages(home: Home, among: Iterable[Runtime]) -> Iterator[tuple[str, HarnessFile]]:
    inside = os.path.realpath(home.root) + os.sep
    for runtime in among:
        with suppress(MosaicError):  # a file that cannot be read is reported where it matters
            for path in map(os.path.realpath, loading.loaded(home, runtime, runtime.global_file())):
                if not path.startswith(inside):
                    yield path, loading.page(home, path)


def _past_files(home: Home) -> Iterator[_Past]:
    """What a launcher may have copied: each legacy file as shipped, and as the user had it."""
    from mosaic_install.sources.origin import SourceOptions
    from mosaic_install.sources.source import open_source

    versions = home.installed().manifest["legacy"]["versions"]
    with suppress(MosaicError):
        for release in open_source(home, SourceOptions(offline=True)).past():
            for path, shipped in release.files.items() if release.version in versions else ():
                if format_of(path) == MARKDOWN:
                    is_law = "/" not in path and shipped.rule.owner == "framework"
                    yield _Past(_blocks(decode(shipped.blob.read()) or ""), is_law)
                    kept = (
                        home.read(f"{SNAPSHOT_PREFIX}{release.version}/{path}") if is_law else None
                    )
                    if isinstance(kept, File):  # its edits have been lifted or parked
                        yield _Past(_blocks(decode(kept.data) or ""), is_law)


def _blocks(text: str) -> set[str]:
    return set(map(words, split(text)))


def _without(text: str, known: set[str]) -> str:
    """The text less its known blocks. A heading stays while the user's text is under it."""
    lines = split_lines(text)
    blocks = split(text.replace("\r\n", "\n"))
    end, needed = len(lines), False
    for block in reversed(blocks):
        if words(block) not in known:
            needed = not block.level
        elif block.level and needed:
            needed = False
        else:
            del lines[block.start : end]
        end = block.start
    return "".join(lines)
