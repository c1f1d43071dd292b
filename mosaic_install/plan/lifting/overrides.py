"""Writing the user's blocks into an overrides file, each under the headings that it had."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mosaic_install.home.files import Obstacle
from mosaic_install.home.items import REWORDED
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.edits import blocks_of, mark
from mosaic_install.plan.model import FileReport
from mosaic_install.text.encoding import decode, encode, foreign_line, readable
from mosaic_install.text.markdown import Block, split

_UNTITLED = "Other rules"
# The heading lists the blocks that were lifted, so that dropping them takes nothing typed later.
_MARKER = rf" ?{re.escape(REWORDED)}(?: \[([0-9a-f ]+)\])?"


class _Lifted(NamedTuple):
    trail: tuple[Block, ...]
    """The headings over it, outermost first."""
    block: Block
    header: tuple[Block, ...]
    """For a table's row, the rows that open that table."""


def lift(
    draft: Draft,
    target: str,
    about: str,
    blocks: Sequence[Block],
    chosen: Iterable[Block],
    reworded: Iterable[Block] = (),
) -> None:
    """Add the `chosen` ones of a file's `blocks` to `target`, unless they are there already."""
    there, yielding = lifted_marks(draft, target), set(reworded)
    fresh = {block for block in chosen if mark(block) not in there}
    lifted = (each for each in _in_place(blocks) if each.block in fresh)
    parts: list[str] = []
    written: list[str] = []
    yields = False
    for (trail, yields), group in itertools.groupby(
        lifted, lambda e: (e.trail, e.block in yielding)
    ):
        section = [each for each in group if not each.block.level]
        wanted = [heading.text for heading in trail] or [f"## {_UNTITLED}"]
        if yields:
            name = f"{'#' * trail[-1].level} {trail[-1].title}" if trail else wanted[-1]
            wanted[-1] = f"{name} {REWORDED} [{' '.join(_tag(each.block) for each in section)}]"
        open_already = sum(wanted[:n] == written[:n] for n in range(1, len(wanted)))
        parts += (*wanted[open_already:], "".join(_texts(section)).lstrip("\n"))
        written = wanted
    if yields:  # so that what the user adds to the end of the file does not yield too
        parts.append(f"## {_UNTITLED}")
    if parts:
        text = "\n\n".join(filter(None, parts))
        append(draft, target, f"Your rules for {about}", text, f"Holds your text from {about}.")


def unusable(draft: Draft, overrides: str) -> str | None:
    """Why no text can be added to an overrides file, if that is so."""
    node = draft.read(overrides)
    if isinstance(node, Obstacle):
        return str(node)
    text = decode(node.data) if node else ""
    return f"{overrides} is not UTF-8" if text is None or foreign_line(text) else None


def lifted_marks(draft: Draft, target: str) -> set[str]:
    """The marks that an overrides file's blocks had in the file that they came from."""
    blocks = blocks_of(confirm_reworded(readable(draft.data(target) or b"", target)))
    return {mark(b._replace(headings=()) if b.headings == (_UNTITLED,) else b) for b in blocks}


def append(draft: Draft, target: str, title: str, text: str, reason: str) -> None:
    """Add text to the end of a user's file, in that file's own form. `title` heads a new one."""
    data = draft.data(target) or b""
    old = readable(data, target)
    if old.strip():
        gap = "\n" * (2 - min(2, len(old) - len(old.rstrip("\n"))))
    else:
        gap = f"# {title}\n\n" if title else ""
    draft.write(target, data + encode(f"{gap}{text}\n", data).removeprefix(encode("", data)))
    existed = draft.home.has(target)
    draft.report(FileReport(target, "user", "update" if existed else "add", reason, yours=True))


def confirm_reworded(text: str) -> str:
    return re.sub(_MARKER, "", text)


def drop_reworded(text: str) -> str:
    """The text without the reworded blocks. What the user has typed among them since stays."""
    lines, blocks = text.split("\n"), split(text)
    starts = [index for index, block in enumerate(blocks) if block.level] + [len(blocks)]
    for first, end in reversed(list(itertools.pairwise(starts))):
        heading, *body = blocks[first:end]
        marker = re.search(_MARKER, heading.text)
        if not marker:
            continue
        tags = (marker[1] or "").split()
        headers = {row for each in _in_place(body) for row in each.header}
        if all(_tag(block) in tags or block in headers for block in body):
            del lines[heading.start : blocks[end].start if end < len(blocks) else None]
            continue
        for block in reversed(body):
            if _tag(block) in tags:
                del lines[block.start : block.end]
    return confirm_reworded("\n".join(lines).rstrip("\n") + "\n")


def _tag(block: Block) -> str:
    return mark(block._replace(headings=()))[:6]


def _in_place(blocks: Sequence[Block]) -> Iterator[_Lifted]:
    trail: list[Block] = []
    table: list[Block] = []
    for block in blocks:
        if block.level:
            trail = [*(heading for heading in trail if heading.level < block.level), block]
        if not (block.kind == "row" and table and table[-1].end == block.start):
            table = []
        table += [block] * (block.kind == "row")
        depth = len(block.headings) + bool(block.level)  # the file's title is not among them
        yield _Lifted(tuple(trail[max(0, len(trail) - depth) :]), block, tuple(table[:2]))


def _texts(section: Sequence[_Lifted]) -> Iterator[str]:
    """The blocks of one section, with the gaps and table headers that they need."""
    previous: tuple[str, tuple[Block, ...]] | None = None
    for _, block, header in section:
        run = (block.kind, header[:1])
        yield "\n" if run == previous and block.kind in ("item", "row") else "\n\n"
        if run != previous:
            yield from (f"{row.text}\n" for row in header if row != block)
        yield _standalone(block)
        previous = run


def _standalone(block: Block) -> str:
    """A block's text, in a form that means the same further down another file."""
    if block.kind == "front":
        return f"````yaml\n{block.text}\n````"
    fence = re.match(r"\s*(`{3,}|~{3,})", block.text) if block.kind == "fence" else None
    if fence and not block.text.partition("\n")[2].rstrip().endswith(fence[1]):
        return f"{block.text}\n{fence[1]}"
    return block.text
