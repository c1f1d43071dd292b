"""Adding the user's blocks to an overrides file, and settling those in it that yield."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Obstacle
from mosaic_install.home.items import OVERRIDES_TITLE, REWORDED
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.addresses import Key, Placed, place, title_of
from mosaic_install.plan.lifting.endings import Ending, ending_of, extend
from mosaic_install.plan.lifting.rendering import render, self_contained, standing_alone, tag
from mosaic_install.plan.model import Action, FileReport
from mosaic_install.text.encoding import readable
from mosaic_install.text.markdown import Block, split

_MARKER = rf" ?{re.escape(REWORDED)}(?: \[([0-9a-f ]+)\])?"


class Unliftable(MosaicError):
    """Text would not mean in another file what it means where it stands."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__("unliftable", f"{cause}. Nothing was changed. {advice}")
        self.cause = cause


def lift(
    draft: Draft,
    target: str,
    about: str,
    blocks: Sequence[Block],
    chosen: Iterable[Block],
    reworded: Iterable[Block] = (),
) -> None:
    """Add the `chosen` ones of a file's `blocks` to `target`, unless it ends with them already.

    Raises `Unliftable`, having written nothing, if one of them would not keep its address.
    """
    wanted = set(chosen)
    yielding = wanted.intersection(reworded)
    if not wanted:
        return
    ending = ending_of(draft, target)
    title = title_of(blocks)
    alone = standing_alone(blocks, wanted)
    keys = {each.block: _lifted_key(each, title) for each in alone}
    repeated = _repeated(keys, yielding, ending.blocks)
    fresh = [each for each in alone if each.block not in repeated]
    if not fresh:
        return
    if repeated:
        wanted = {block for each in fresh for block in (*each.context, each.block)} & wanted
    text = render(blocks, wanted, yielding)
    arrived = _keys_in(confirm_reworded(text))
    for each in fresh:
        if keys[each.block] not in arrived:
            raise Unliftable(
                f"Line {each.block.start + 1} of your copy of {about} would not read the same "
                f"in {target}",
                "Copy your text there by hand.",
            )
    # One reason for all later files, or the report would grow with each.
    reason = f"Holds your text from {about}."
    if ending.is_extended:
        reason = "It has text from other files too."
    append(draft, target, OVERRIDES_TITLE.format(about), text, reason)


def _lifted_key(placed: Placed, title: Block | None) -> Key:
    """A block's key as an overrides file must have it, after any headings of that file's own."""
    headings = tuple(heading for heading in placed.headings if heading != title)
    return placed._replace(block=self_contained(placed.block), headings=headings).key()


def _keys_of(placed: Placed) -> list[Key]:
    """The keys that a block of an overrides file may have had: its first headings may be new."""
    address, text = placed.key()
    return [(address[start:], text) for start in range(len(placed.headings) + 1)]


def _keys_in(text: str) -> set[Key]:
    return {key for placed in place(split(text)) for key in _keys_of(placed)}


def _repeated(keys: dict[Block, Key], yielding: set[Block], there: Sequence[Block]) -> set[Block]:
    """The blocks that the overrides file ends with, in their order, as after a stale save.

    One that stands further up is lifted again, since what follows it there may overrule it.
    Text that yields overrules only other text that yields.
    """
    confirmed = [b._replace(text=confirm_reworded(b.text)) if b.level else b for b in there]
    marked = {block.start for block in there if block.level and REWORDED in block.text}
    placed = place(confirmed)
    carried = {block for each in placed for block in each.context}
    order = {key: position for position, key in enumerate(keys.values())}
    found: set[Key] = set()
    limit = len(keys)
    for each in reversed(placed):
        key = next((key for key in _keys_of(each) if order.get(key, limit) < limit), None)
        if key and (each.block.level or _has_only_titles_before(each, key)):
            found.add(key)
            limit = order[key]
        elif not (each.block.level or each.block in carried):
            is_marked = each.headings and each.headings[-1].start in marked
            if yielding or not is_marked:
                break
    # Blocks that yield at one address go together, since their order may be the edit.
    unfinished = {key[0] for block, key in keys.items() if block in yielding and key not in found}
    return {
        block
        for block, key in keys.items()
        if key in found and not (block in yielding and key[0] in unfinished)
    }


def _has_only_titles_before(placed: Placed, key: Key) -> bool:
    """Whether all that a block's address adds to a key is what lifting puts there."""
    added = placed.headings[: len(placed.context) - len(key[0])]
    inner = [heading for heading in added if heading.level > 1]
    is_bare = len(added) == len(placed.headings)
    return len(inner) <= (1 if is_bare else 0)


def lifted_already(draft: Draft, target: str, blocks: Sequence[Block]) -> set[Block]:
    """Those of a file's blocks that stand anywhere in an overrides file."""
    there = _keys_in(confirm_reworded(readable(draft.data(target) or b"", target)))
    title = title_of(blocks)
    return {each.block for each in place(blocks) if _lifted_key(each, title) in there}


def without_blocks_of(text: str, lifted: str) -> str:
    """The text less the blocks that still stand as in `lifted`. The rest keep their addresses.

    A section in which the user has written stays whole, unless they only added to its list.
    """
    placed, lines = place(split(text)), text.split("\n")
    unmatched = Counter(map(_as_written, place(split(lifted))))
    written = []
    for each in placed:
        unmatched[_as_written(each)] -= 1
        if unmatched[_as_written(each)] < 0:
            written.append(each)
    in_lists = {each.headings for each in written if each.block.kind == "item"}
    touched = {each.headings for each in written if each.block.kind != "item"}
    touched |= {each.headings[:n] for each in written for n in range(len(each.headings))}
    kept = [
        each
        for each in placed
        if each.headings in touched or (each.headings in in_lists and each.block.kind != "item")
        if not each.block.level
    ]
    staying = {block for each in (*written, *kept) for block in (*each.context, each.block)}
    staying.update(filter(None, [title_of([each.block for each in placed])]))
    for block in (each.block for each in reversed(placed) if each.block not in staying):
        del lines[block.start : block.end]
        if block.start and not "".join(lines[block.start - 1 : block.start + 1]).strip():
            del lines[block.start - 1]  # it stood between blank lines
    rest = "\n".join(lines)
    wanted = [_as_written(each) for each in placed if each.block in staying]
    return rest if list(map(_as_written, place(split(rest)))) == wanted else text


def _as_written(placed: Placed) -> tuple[str, ...]:
    return tuple(block.text for block in (*placed.context, placed.block))


def unusable(draft: Draft, overrides: str) -> str | None:
    """Why no text can be added to an overrides file, if that is so."""
    node = draft.read(overrides)
    if isinstance(node, Obstacle):
        return str(node)
    try:
        return _open_comment(ending_of(draft, overrides), overrides)
    except MosaicError as error:
        if error.kind != "encoding":
            raise
        return f"{overrides} is not UTF-8"


def _open_comment(ending: Ending, target: str) -> str | None:
    """Closing a comment would hide text that is read today, so that is left to the user."""
    return f"{target} has a `<!--` that is never closed" if ending.is_in_comment else None


def append(draft: Draft, target: str, title: str, text: str, reason: str) -> None:
    """Add text to the end of a user's file, in that file's own form. `title` heads a new one."""
    ending = ending_of(draft, target)
    if cause := _open_comment(ending, target):
        raise Unliftable(cause, "Close it with `-->`, so that text can be added after it.")
    if ending.would_make_front_matter(text):
        cause = f"{target} opens with a `---` that is never closed"
        raise Unliftable(cause, "Close or delete it, so that text can be added after it.")
    extend(draft, target, title, text)
    action: Action = "update" if draft.home.has(target) else "add"
    draft.report(FileReport(target, "user", action, reason, yours=True))


def confirm_reworded(text: str) -> str:
    if REWORDED not in text:
        return text
    lines = text.split("\n")
    for block in split(text):
        if block.level:
            lines[block.start] = re.sub(_MARKER, "", lines[block.start])
    return "\n".join(lines)


def drop_reworded(text: str) -> str:
    """The text without the reworded blocks. What the user has typed among them since stays."""
    lines, placed = text.split("\n"), place(split(text))
    starts = [index for index, each in enumerate(placed) if each.block.level] + [len(placed)]
    next_level = 0  # of the nearest heading below that stays
    for first, end in reversed(list(pairwise(starts))):
        heading, body = placed[first].block, placed[first + 1 : end]
        marker = re.search(_MARKER, heading.text)
        dropped = _dropped(body, (marker[1] or "").split()) if marker else []
        if marker and len(dropped) == len(body) and next_level <= heading.level:
            del lines[heading.start : placed[end].block.start if end < len(placed) else None]
            continue
        for block in reversed(dropped):
            del lines[block.start : block.end]
        next_level = heading.level
    return confirm_reworded("\n".join(lines).rstrip("\n") + "\n")


def _dropped(body: Sequence[Placed], tags: Sequence[str]) -> list[Block]:
    """The tagged blocks with their lead-ins and headers, less those that other text needs."""
    named = set(tags)
    tagged = [each for each in body if tag(each.block) in named]
    doomed = {block for each in tagged for block in (*each.context, each.block)}
    needed = {block.start for each in body if each.block not in doomed for block in each.context}
    return [each.block for each in body if each.block in doomed and each.block.start not in needed]
