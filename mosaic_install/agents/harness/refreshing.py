"""Bringing the blocks in harnesses' files into line with the links and the contract."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

from mosaic_install.agents.contract.compose import compose, runtime_notes
from mosaic_install.agents.harness import block, loading, runtimes, tracking
from mosaic_install.agents.harness.block import HarnessFile
from mosaic_install.agents.harness.escaping import escape
from mosaic_install.agents.harness.links import (
    Link,
    LinkRecord,
    WrittenBlock,
    read_links,
    write_links,
)
from mosaic_install.agents.harness.runtimes import Runtime
from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.edited import is_unedited
from mosaic_install.home.files import Blob, File
from mosaic_install.home.folders import upwards
from mosaic_install.home.items import OpenItem
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.home.record import REPLACED, Entry
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import PRIVATE_FILE, Draft
from mosaic_install.plan.keeping.privacy import confine
from mosaic_install.plan.model import Action, FileReport
from mosaic_install.system import shell

_NAMED = 5
"""How many files a message lists."""


class Uncomposable(MosaicError):
    """The contract cannot be composed, or may not go there. The harness's file is sound."""


class _NotingView(Draft):
    """A view that notes the files whose text is taken from it."""

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self.paths: list[str] = []

    def data(self, path: str) -> bytes | None:
        data = super().data(path)
        if data and not is_bookkeeping(path) and path not in self.paths:
            self.paths.append(path)
        return data


class Refreshed(Draft):
    """A draft whose planner refreshes every block itself, or fails."""


def follow(draft: Draft) -> None:
    """Refresh the blocks as part of any run. One that cannot be refreshed waits for the user.

    A faulty file stops a run that leaves no record, since nothing would come back for its block.
    """
    if isinstance(draft, Refreshed):
        return
    for path, error in refresh(draft).items():
        if draft.install is None and not isinstance(error, Uncomposable):
            raise error
        if not draft.intent.repairs:  # a repair has findings for them
            reason = "Its block is left as it is, so the harness lacks the current contract."
            draft.stuck.append(
                OpenItem(path, "link", f"{reason} {error}", path, draft.command("doctor"))
            )


def refresh(draft: Draft) -> dict[str, MosaicError]:
    """Write each link's block, and remove those that no link needs.

    Returns the files that had to be left as they are, and why.
    """
    known = runtimes.installed(draft)
    # A rollback has rewound the draft's record, while a block may have stayed as it was.
    past, present = read_links(draft.home), read_links(draft)
    links = [link for link in present.links if link.runtime in known]
    wanted = places(draft, links, known)
    blocks: dict[str, WrittenBlock] = {}
    failed: dict[str, MosaicError] = {}
    for path in sorted({*wanted, *past.blocks, *present.blocks}):
        written = [each.blocks[path] for each in (present, past) if path in each.blocks]
        try:
            if draft.home.has(path):
                page, bodies = loading.page(draft.home, path), (each.body for each in written)
                draft.note_ancestor(path, Blob.of(block.generated_lines(page, bodies)))
            if path in wanted:
                blocks[path] = _write(draft, path, wanted[path], known, written)
            else:
                _remove(draft, path, written)
            _check_target(draft, path, [*links, *past.links])
        except MosaicError as error:
            failed[path] = error
            untouched = draft.home.seen.get(path)
            if isinstance(untouched, File):
                draft.put(path, untouched)  # which also drops what a rollback had made of it
                draft.reports.pop(path, None)
            blocks.pop(path, None)
            if written:
                blocks[path] = written[0]
    write_links(draft, LinkRecord(links, blocks))
    return failed


def places(
    home: Home, links: Sequence[Link], known: Mapping[str, Runtime]
) -> dict[str, list[Link]]:
    """The real files that need a block. One serves all who reach it, by symlink or by import."""
    found: dict[str, list[Link]] = {}
    for link in links:
        shared = {os.path.realpath(other.path) for other in links} | {link.into}
        imported = map(os.path.realpath, loading.imported(home, known[link.runtime], link.path))
        path = next((file for file in imported if file in shared), os.path.realpath(link.path))
        found.setdefault(path, []).append(link)
    return found


def _write(
    draft: Draft,
    path: str,
    links: Sequence[Link],
    known: Mapping[str, Runtime],
    written: Sequence[WrittenBlock],
) -> WrittenBlock:
    for link in links:
        _check_place(draft, link, path)
    page = loading.page(draft, path)
    rewrites = {each for link in links for each in known[link.runtime].rewrites}
    sources = _NotingView(draft)
    try:
        body = block.as_body(escape(_block_text(sources, links), rewrites, after=page.above))
    except MosaicError as error:
        raise Uncomposable(error.kind, str(error)) from error
    made = written[0].made if written else ()
    if not draft.has(path):
        folders = upwards(os.path.dirname(path))
        made = (path, *takewhile(lambda folder: not probes.is_folder(folder), folders))
        draft.put(path, File(b"", PRIVATE_FILE))
    is_current = page.body is not None and page.seal == block.seal(page.body) == block.seal(body)
    if not is_current or page.open_fence:
        _check_untracked(draft, path, links, sources.paths)
        typed = _typed(draft, path, page, [*(each.body for each in written), body])
        draft.write(path, page.with_block(body, below=typed))
        is_back = page.body is None and bool(written)
        reason = _why_written(draft, page, links, is_back)
        _report(draft, path, reason, typed, yours=is_back or bool(page.open_fence))
    _keep_private(draft, path, sources.paths)
    return WrittenBlock(body, made)


def _why_written(draft: Draft, page: HarnessFile, links: Sequence[Link], is_back: bool) -> str:
    names = " and ".join(link.runtime for link in links)
    if page.body is not None:
        reason = f"The contract for {names} was stale here."
    elif is_back:
        unlink = draft.command("unlink", links[0].runtime)
        reason = f"The block for {names} was deleted, and is back. `{unlink}` removes it."
    else:
        reason = f"The contract for {names}, in a block that mosaic keeps current."
    if page.open_fence:
        reason += " A code fence that was left open above it is closed."
    return reason


def _check_untracked(
    draft: Draft, path: str, links: Sequence[Link], sources: Iterable[str]
) -> None:
    """Refuse to copy the user's text into a git repository that lacks it, unless they said so."""
    if any(link.allow_tracked for link in links):
        return
    files = draft.installed().files
    own = {
        os.path.realpath(os.path.join(draft.root, source)): source
        for source in sources
        if not (source in files and _is_the_frameworks(files[source], draft.data(source)))
    }
    own.pop(path, None)
    if exposed := tracking.exposed(draft, path, list(own)):
        allow = draft.command("link", links[0].runtime, "--allow-tracked")
        raise Uncomposable(
            "tracked",
            f"{path} is in a git repository, which would get the text of "
            f"{', '.join(own[each] for each in exposed[:_NAMED])}. If that may be committed, run "
            f"`{allow}`. If not, have git ignore the file, or use `launch` with no link.",
        )


def _is_the_frameworks(entry: Entry, data: bytes | None) -> bool:
    return entry.owner in REPLACED and data is not None and is_unedited(entry, data)


def _keep_private(draft: Draft, path: str, sources: Iterable[str]) -> None:
    """Make the file no more readable than any file whose text its block copies."""
    for source in sources:
        was = draft.read(path)
        confine(draft, source, path)
        if draft.read(path) != was:
            reason = f"It holds text of {source}, so it is closed to those who cannot read that."
            draft.report(FileReport(path, "generated", "update", reason, yours=True))


def _check_target(draft: Draft, path: str, links: Sequence[Link]) -> None:
    """Refuse to change a read-only file behind a symlink: it may be a package manager's."""
    was = draft.home.read(path)
    if isinstance(was, File) and not was.mode & 0o200 and draft.read(path) != was:
        for link in links:
            if probes.is_link(link.path) and os.path.realpath(link.path) == path:
                raise MosaicError(
                    "permission",
                    f"{link.path} is a link to {path}, which is not writable. Run: "
                    f"{shell.make_writable(path)} (or replace the link with a copy).",
                )


def _check_place(draft: Draft, link: Link, path: str) -> None:
    """Refuse a symlink that leads from the harness's folder to a file of the home."""
    draft.data(link.path)  # raises for a dangling link, a folder and the like
    inside = os.path.realpath(draft.root) + os.sep
    if path.startswith(inside) and not str(draft.location(link.path)).startswith(inside):
        raise MosaicError(
            "blocked",
            f"{link.path} is a link to {path}, a file of the home, which cannot hold the contract. "
            f"Delete the link, then run `{draft.command('link', link.runtime)}`.",
        )


def _block_text(home: Home, links: Sequence[Link]) -> str:
    first, *others = sorted({link.runtime for link in links})
    texts = [compose(home, first).text, *(runtime_notes(home, name) for name in others)]
    for link in links:
        files = (f for f in link.fallbacks if home.has(f) and not home.same_place(f, link.path))
        file = next(files, None)
        shared = file and os.path.realpath(file) == os.path.realpath(link.path)
        if file and not shared and (own := loading.page(home, file).own_text.strip()):
            texts.append(
                f"# The user's own instructions\n\nCopied from `{file}`, which {link.runtime} "
                f"would read if this file did not exist. Edit them there.\n\n{own}\n"
            )
    return "\n".join(texts)


def _remove(draft: Draft, path: str, written: Sequence[WrittenBlock]) -> None:
    if not draft.has(path):
        return
    page = loading.page(draft, path)
    if page.body is None:
        return
    typed = _typed(draft, path, page, [each.body for each in written])
    data, made = page.without_block(typed), written[0].made
    if path in made and not (typed or page.own_text.strip()):
        draft.remove(path)
        draft.folders.update({folder: None for folder in made if folder != path})
    else:
        draft.write(path, data)
    _report(draft, path, "mosaic's block is removed.", typed)


def _typed(draft: Draft, path: str, page: HarnessFile, bodies: Sequence[str]) -> str:
    """The lines that were typed into a block, given the bodies that it may have started from."""
    if page.body is None or block.seal(page.body) == page.seal:
        return ""
    sealed = [body for body in bodies if block.seal(body) == page.seal]
    if not sealed and (found := block.as_sealed(page, bodies[-1])):  # another machine wrote it
        sealed = [found]
        draft.note_ancestor(path, Blob.of(block.generated_lines(page, sealed)))
    return min((block.typed_lines(page.body, body) for body in sealed or bodies), key=len)


def _report(draft: Draft, path: str, reason: str, typed: str, yours: bool = False) -> None:
    """Report the file, in place of whatever a rollback had to say of it."""
    before, after = draft.home.read(path), draft.read(path)
    if before == after:
        draft.reports.pop(path, None)
        return
    action: Action = "update" if before else "add"
    if typed:
        action = "merge"
        reason += " What was typed inside the block is kept in the file, outside it."
    elif not after:
        action = "remove"
    draft.reports[path] = FileReport(path, "generated", action, reason, yours=yours or bool(typed))
