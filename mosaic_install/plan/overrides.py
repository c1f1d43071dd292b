"""Writing the user's blocks into an overrides file, each under the headings that it had."""

import re
from collections.abc import Iterable, Iterator, Sequence

from mosaic_install.home.files import File
from mosaic_install.home.items import REWORDED
from mosaic_install.merge.blocks import Block, split
from mosaic_install.merge.edits import words
from mosaic_install.merge.text import encode, readable
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import FileReport

_UNTITLED = "Other rules"


def lift(
    draft: Draft,
    target: str,
    about: str,
    blocks: Sequence[Block],
    chosen: Iterable[Block],
    reworded: Iterable[Block] = (),
    like: File | None = None,
) -> None:
    """Add the `chosen` ones of a file's `blocks` to `target`, unless they are there already."""
    there = {_key(block) for block in split(readable(draft.data(target) or b"", target))}
    fresh = {block for block in chosen if _key(block) not in there}
    if text := "".join(_passages(blocks, fresh, set(reworded))).strip("\n"):
        append(
            draft, target, f"Your rules for {about}", text, f"Holds your text from {about}.", like
        )


def append(
    draft: Draft, target: str, title: str, text: str, reason: str, like: File | None
) -> None:
    """Add text to the end of a user's file, in that file's own form. `title` heads a new one."""
    data = draft.data(target)
    old = readable(data or b"", target)
    if old.strip():
        gap = "\n" * (2 - min(2, len(old) - len(old.rstrip("\n"))))
    else:
        gap = f"# {title}\n\n" if title else ""
    data = data or b""
    addition = encode(f"{gap}{text}\n", data).removeprefix(encode("", data))
    draft.write(target, data + addition, like)
    draft.report(
        FileReport(
            target, "user", "update" if draft.home.has(target) else "add", reason, yours=True
        )
    )


def confirm_reworded(text: str) -> str:
    return text.replace(f" {REWORDED}", "").replace(REWORDED, "")


def drop_reworded(text: str) -> str:
    """The text without the sections of reworded blocks."""
    lines = text.split("\n")
    headings = [block for block in split(text) if block.level]
    ends = [block.start for block in headings[1:]] + [len(lines)]
    for heading, end in reversed(list(zip(headings, ends, strict=False))):
        if REWORDED in heading.text:
            del lines[heading.start : end]
    return confirm_reworded("\n".join(lines).rstrip("\n") + "\n")


def _key(block: Block) -> tuple[str, str]:
    heading = confirm_reworded(block.headings[-1]) if block.headings else _UNTITLED
    return "" if block.level else heading, confirm_reworded(words(block))


def _passages(blocks: Sequence[Block], chosen: set[Block], reworded: set[Block]) -> Iterator[str]:
    trail: list[Block] = []
    table: list[Block] = []
    written: list[str] = []
    last: Block | None = None
    for block in blocks:
        if block.level:
            trail = [*(heading for heading in trail if heading.level < block.level), block]
        same_table = block.kind == "row" and table and table[-1].end == block.start
        table = table if same_table else []
        table.append(block)
        if block not in chosen:
            continue
        depth = len(block.headings) + bool(block.level)
        wanted = [h.text for h in trail[max(0, len(trail) - depth) :]] or [f"## {_UNTITLED}"]
        if block in reworded:
            inner = trail[-1] if depth else None
            wanted[-1] = (
                f"{'#' * inner.level} {inner.title} {REWORDED}"
                if inner
                else f"{wanted[-1]} {REWORDED}"
            )
        if wanted != written:
            shared = 0
            while (
                shared < len(wanted) - 1
                and wanted[shared : shared + 1] == written[shared : shared + 1]
            ):
                shared += 1
            yield from (f"\n\n{heading}" for heading in wanted[shared:])
            written, last = wanted, None
        if block.level:
            continue
        if block.kind == "row" and not (
            last and last.kind == "row" and last.start >= table[0].start
        ):
            yield "\n"
            yield from (f"\n{row.text}" for row in table[:2] if row is not block)
            yield f"\n{block.text}"
        else:
            tight = last is not None and last.kind == block.kind and block.kind in ("item", "row")
            yield ("\n" if tight else "\n\n") + _standalone(block)
        last = block


def _standalone(block: Block) -> str:
    """A block's text, in a form that means the same further down another file."""
    if block.kind == "front":
        return f"````yaml\n{block.text}\n````"
    fence = re.match(r"\s*(`{3,}|~{3,})", block.text) if block.kind == "fence" else None
    if fence and not block.text.partition("\n")[2].rstrip().endswith(fence[1]):
        return f"{block.text}\n{fence[1]}"
    return block.text
