"""Contracts that a legacy launcher copied into a harness's file, where they are a second law."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from mosaic_install.agents.harness import loading, runtimes
from mosaic_install.agents.harness.block import HarnessFile
from mosaic_install.agents.harness.runtimes import Runtime
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, File
from mosaic_install.home.paths import SNAPSHOT_PREFIX
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.wording import words
from mosaic_install.plan.model import FileReport
from mosaic_install.text.encoding import decode, encode, split_lines
from mosaic_install.text.formats import MARKDOWN, format_of
from mosaic_install.text.markdown import split

_LONG_LINE = 40
_FEWEST_BLOCKS = 5
"""Less than this is a quotation, and not a copy."""


class OldContract(NamedTuple):
    path: str
    runtime: str
    """The harness that reads the file."""
    page: HarnessFile
    known: set[str]
    """The words of each block that the launcher wrote."""


class _LegacyFile(NamedTuple):
    blocks: set[str]
    is_law: bool
    """Whether it lay at the top of a legacy home, and was not the user's."""


def find(home: Home, among: Iterable[Runtime]) -> list[OldContract]:
    if "legacy" not in home.installed().manifest:
        return []
    pages = {
        path: (name, page) for path, name, page in _pages(home, among) if page.own_text.strip()
    }
    if not pages:
        return []
    legacy = list(_legacy_files(home))
    found = []
    for path, (name, page) in pages.items():
        present = _blocks(page.own_text)
        copied = [file for file in legacy if len(file.blocks & present) > len(file.blocks) / 2]
        if any(file.is_law and len(file.blocks & present) >= _FEWEST_BLOCKS for file in copied):
            known = set().union(*(file.blocks for file in copied))
            found.append(OldContract(path, name, page, known))
    return found


def warnings(home: Home, among: Iterable[Runtime]) -> list[str]:
    return [
        f"{old.path} holds an old contract from the legacy launcher, so two laws would load. "
        f"`{home.command('doctor')}` offers to remove it, and keeps the rest of the file."
        for old in find(home, among)
    ]


def mention(draft: Draft) -> None:
    """Warn in the report of a migration.

    Reading the past releases is slow, so it is done only for a harness whose file shares a long
    line with a file that this run replaces.
    """
    known = runtimes.installed(draft)
    replaced = (decode(change.before.data) or "" for change in draft.changes() if change.before)
    old_lines = {line for text in replaced for line in text.split("\n") if len(line) > _LONG_LINE}
    suspects = {
        name: known[name]
        for _, name, page in _pages(draft, known.values())
        if not old_lines.isdisjoint(page.own_text.split("\n"))
    }
    draft.notes += warnings(draft, suspects.values())


def remove(draft: Draft) -> None:
    """Take out each block that a legacy file holds word for word."""
    for path, runtime, page, known in find(draft, runtimes.installed(draft).values()):
        copied = (block.text for block in split(page.own_text) if words(block) in known)
        draft.note_ancestor(path, Blob.of(encode("\n".join(copied))))
        rest = page._replace(before=_without(page.before, known), after=_without(page.after, known))
        if page.body is not None:
            draft.write(path, rest.with_block(page.body, sealed=page.seal))
        else:
            draft.write(path, rest.without_block())
        reason = (
            "The old contract that the legacy launcher wrote here is removed, so that two laws "
            f"do not load. All other text stays. `{draft.command('link', runtime)}` puts the "
            "current one here."
        )
        draft.report(FileReport(path, "user", "update", reason, yours=True))


def _pages(home: Home, among: Iterable[Runtime]) -> Iterator[tuple[str, str, HarnessFile]]:
    """Each file outside the home that a harness loads, with the harness's name."""
    inside = os.path.realpath(home.root) + os.sep
    for runtime in among:
        with suppress(MosaicError):  # a file that cannot be read is reported where it matters
            for path in map(os.path.realpath, loading.loaded(home, runtime, runtime.global_file())):
                if not path.startswith(inside):
                    yield path, runtime.name, loading.page(home, path)


def _legacy_files(home: Home) -> Iterator[_LegacyFile]:
    """What a launcher may have copied: each legacy file as shipped, and as the user had it."""
    from mosaic_install.sources.origin import SourceOptions
    from mosaic_install.sources.source import open_source

    versions = home.installed().manifest["legacy"]["versions"]
    with suppress(MosaicError):
        for release in open_source(home, SourceOptions(offline=True)).past():
            if release.version not in versions:
                continue
            for path, shipped in release.files.items():
                if format_of(path) == MARKDOWN:
                    is_law = "/" not in path and shipped.rule.owner == "framework"
                    yield _LegacyFile(_blocks(decode(shipped.blob.read()) or ""), is_law)
                    kept = (
                        home.read(f"{SNAPSHOT_PREFIX}{release.version}/{path}") if is_law else None
                    )
                    if isinstance(kept, File):  # its edits have been lifted or parked
                        yield _LegacyFile(_blocks(decode(kept.data) or ""), is_law)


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
