"""The `move-section` step: cutting passages out of one file, and adding them to the user's."""

import re
import textwrap

from mosaic_install.home.files import Blob, File, LocalText
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.parking import park
from mosaic_install.plan.keeping.privacy import confine, hand_over, why_apart
from mosaic_install.plan.lifting.overrides import append
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.standing import Standing
from mosaic_install.release.migrations import Step
from mosaic_install.text.encoding import decode, encode, foreign_line
from mosaic_install.text.markdown import MARKER, sections, split

_OPENING_LENGTH = 500
"""How much of a block is searched for its first words."""


def move_section(draft: Draft, standing: Standing, step: Step) -> Standing:
    entry = standing.files.get(step.old)
    origin = (entry and entry.lies_at) or step.old
    live = draft.read(origin)
    if not isinstance(live, File):
        return standing
    rest, passages = _cut(live.data, step.starts)
    if not passages:
        return standing
    shipped_passages: list[str] = []
    if entry and entry.base:
        draft.note_ancestor(origin, entry.base)
        base, shipped_passages = _cut(entry.base.read(), step.starts)
        cut = Blob.of(base)
        if not isinstance(entry.base, LocalText):  # a part of a shipped text is one too
            cut = Blob(cut.digest, cut.fetch)
        standing = standing.with_entries({step.old: entry._replace(base=cut)})
    elif pristine := draft.unexplained.get(origin):
        _, shipped_passages = _cut(pristine.read(), step.starts)

    target = draft.data(step.new) or b""
    unwanted = [decode(target) or ""]
    if _is_on_the_matter(target, step):  # the user has written on it, so the default is not added
        unwanted += shipped_passages
    known = _unwrapped(" ".join(unwanted))
    if fresh := [text for text in passages if _unwrapped(text) not in known]:
        append(draft, step.new, step.title, "\n\n".join(fresh), step.say)
        is_filled_in = entry and isinstance(entry.base, LocalText) and entry.base.shareable
        own = [text for text in fresh if is_filled_in or text not in shipped_passages]
        _keep_custody(draft, origin, step.new, own)
    draft.write(origin, rest)
    draft.section_targets.setdefault(origin, set()).add(step.new)
    if not entry or entry.owner == "user":
        draft.report(FileReport(origin, "user", "update", step.say, yours=True))
    return standing


def _keep_custody(draft: Draft, origin: str, target: str, own: list[str]) -> None:
    """Where git would lose the user's own passages, it gets a parked copy of them."""
    cause = why_apart(draft, origin, target)
    if not own:
        confine(draft, origin, target)
        return
    hand_over(draft, origin, target)
    if cause:
        reason = f"This text of yours is in {target} now, but {cause}. --new drops this copy."
        data = encode("\n\n".join(own) + "\n", draft.data(origin) or b"")
        place = park(draft, target, data, target, reason, read_from=origin)
        draft.report(FileReport(place, "user", "park", reason, origin, yours=True))


def _unwrapped(text: str) -> str:
    return " ".join(text.split())


def _is_on_the_matter(target: bytes, step: Step) -> bool:
    """Whether a section's destination has such a passage already, or text and a name to match."""
    is_named_for_it = _opens_with(step.new.rpartition("/")[2], step.starts)
    _, passages = _cut(target, step.starts)
    return bool(passages or (is_named_for_it and target.strip()))


def _cut(data: bytes, starts: str) -> tuple[bytes, list[str]]:
    """A file without the passages that open with some words, and those passages."""
    text = decode(data)
    if text is None or foreign_line(text):
        return data, []
    lines, blocks = text.split("\n"), split(text)
    section_ends = {each.heading.start: each.end or len(lines) for each in sections(blocks)}
    kept: list[str] = []
    passages = []
    position = 0
    for block in blocks:
        is_prose = block.kind in ("heading", "item", "paragraph")
        if block.start < position or not (is_prose and _opens_with(block.text, starts)):
            continue
        end = section_ends.get(block.start, block.end)
        passage = "\n".join(lines[block.start : end]).rstrip()
        passages.append(_as_paragraph(passage) if block.kind == "item" else passage)
        kept += lines[position : block.start]
        is_between_gaps = kept and not kept[-1].strip() and end < len(lines) - 1
        position = end + 1 if is_between_gaps and not lines[end].strip() else end
    return (encode("\n".join(kept + lines[position:]), data) if passages else data), passages


def _as_paragraph(item: str) -> str:
    marker = re.match(MARKER, item)
    if not marker:
        return item
    return textwrap.dedent(" " * len(marker[0]) + item[marker.end() :]).lstrip()


def _opens_with(text: str, starts: str) -> bool:
    wanted = re.findall(r"[^\W\d_]+", starts.lower())
    opening = re.findall(r"[^\W\d_]+", text[:_OPENING_LENGTH].lower())[: len(wanted)]
    return bool(wanted) and opening == wanted
