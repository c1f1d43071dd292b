"""Laying an open item out as a Dispute, and taking back the Decisions made on such."""

from collections.abc import Sequence

from mosaic_install.api import checklist
from mosaic_install.api.boundary import fits, usage
from mosaic_install.api.context import Context
from mosaic_install.errors import MosaicError
from mosaic_install.home.checklist import UNREVIEWED, listed, within
from mosaic_install.home.view import Home
from mosaic_install.merge.finishing import finished
from mosaic_install.merge.landing import new_headings
from mosaic_install.merge.three_way import Merged
from mosaic_install.opening.reading import reading
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.overrides import confirm_reworded
from mosaic_install.plan.lifting.parked import Passage
from mosaic_install.plan.resolving.answers import Answer, answered, is_open, select
from mosaic_install.plan.resolving.cases import Case, case_of, differences, passages
from mosaic_install.plan.resolving.choices import Into, refuse_markers
from mosaic_install.plan.resolving.reviewing import Marks
from mosaic_install.results import resolving as public
from mosaic_install.results.report import OpenItem
from mosaic_install.results.resolving import Decision, Dispute, Part
from mosaic_install.text.encoding import decode
from mosaic_install.text.formats import format_of

_CONTEXT = 2


def dispute(context: Context, item: OpenItem, decisions: Sequence[Decision]) -> Dispute | None:
    if not isinstance(item, OpenItem):
        raise usage("item must be one of the open items of a report.")
    answers = as_answers(context, decisions)

    def look(home: Home) -> Dispute | None:
        draft = answered(home, answers)  # two items may concern one file
        is_listed = item.kind == UNREVIEWED and within(listed(home), item.path)
        for found in select(home, item.path if is_listed else None):
            with draft.focused(found.framework):
                if (found.path, found.kind) == (item.path, item.kind) and is_open(draft, found):
                    laid_out = _laid_out(item, case_of(draft, found))
                    return _with_checklist(draft, laid_out) if is_listed else laid_out
        return None

    return reading(context.site, look)


def as_answers(context: Context, decisions: Sequence[Decision]) -> list[Answer]:
    if not fits(decisions, Sequence[Decision]):
        raise usage("decisions must be a list of Decision values.")
    return [_as_answer(context, decision) for decision in decisions]


def _as_answer(context: Context, decision: Decision) -> Answer:
    disputed, choice = decision
    if not (isinstance(disputed, Dispute) and isinstance(disputed.seen, Case)):
        raise usage("A Decision needs a Dispute that Mosaic.dispute returned.")
    if isinstance(choice, public.Into):
        if not (choice.path and fits(choice.path, str)):
            raise usage("Into needs a path, as text.")
        return Answer(disputed.seen, Into(context.in_home(choice.path)))
    if isinstance(choice, public.Marks):
        if not (disputed.checklist and all(fits(each, Sequence[str]) for each in choice)):
            raise usage("Marks are for a checklist, and hold the numbers of its lines, as text.")
        return Answer(disputed.seen, checklist.checked(Marks(*choice), disputed.checklist))
    if isinstance(choice, bytes) and disputed.checklist:
        marks = checklist.read_marks(decode(choice) or "")
        return Answer(disputed.seen, checklist.checked(marks, disputed.checklist))
    if isinstance(choice, bytes):
        _check_text(disputed, disputed.seen, choice)
    else:
        _check_words(disputed, choice)
    return Answer(disputed.seen, choice)


def _check_words(disputed: Dispute, choice: object) -> None:
    path, parts = disputed.item.path, len(disputed.parts)
    if not fits(choice, Decision.__annotations__["choice"]):
        raise usage(f"The choice for {path} must be a word, a tuple of words, an Into or bytes.")
    if isinstance(choice, tuple):
        if not choice or len(choice) != parts:
            raise usage(f"{path} has {parts} parts, and the choice has {len(choice)}.")
        if "both" in choice and not disputed.two_sided:
            raise usage(f"The parts of {path} are kept or dropped. Choose mine or new for each.")


def _check_text(disputed: Dispute, case: Case, data: bytes) -> None:
    path, text = disputed.item.path, decode(data)
    if disputed.editable is None:
        raise MosaicError("not-editable", f"{path} has no text to edit. Choose mine or new.")
    if not text:
        raise usage(f"What was given for {path} is empty, or is not text.")
    refuse_markers(case, data, case.mine)
    mine, new = (decode(side or b"") or "" for side in (case.mine, case.new))
    if finished(text, mine, new, case.format or format_of(path)) is None:
        raise MosaicError("syntax", f"The text for {path} does not parse. Correct it.")


def _laid_out(item: OpenItem, case: Case) -> Dispute:
    merged = differences(case)
    if merged and merged.pieces and merged.conflicts:
        lines = (decode(case.mine or b"") or "").split("\n")
        is_page = (case.format or format_of(item.path)).kind == "markdown"
        headings = new_headings(merged) if is_page else [None] * len(merged.conflicts)
        parts = tuple(
            Part(
                each.line,
                each.mine,
                each.new,
                each.base if case.form == "merge" else None,
                above="\n".join(lines[max(0, each.line - 1 - _CONTEXT) : each.line - 1]),
                new_heading=heading,
            )
            for each, heading in zip(merged.conflicts, headings, strict=True)
        )
    else:
        parts = tuple(map(_block, passages(case)))
    return Dispute(
        item=item,
        form=case.form,
        mine=case.mine,
        new=case.new,
        base=case.base,
        parts=parts,
        editable=_editable(case, merged),
        two_sided=merged is not None,
        merges_cleanly=merged is not None and merged.data is not None,
        can_keep_both=merged.can_keep_both if merged and merged.conflicts else lambda _: False,
        seen=case,
    )


def _with_checklist(draft: Draft, disputed: Dispute) -> Dispute:
    lines = checklist.lines_of(draft, disputed.item.path)
    return disputed._replace(mine=None, checklist=lines, editable=checklist.as_text(lines))


def _block(passage: Passage) -> Part:
    block = passage.block
    titles = (*block.headings, block.title) if block.level else block.headings
    heading = confirm_reworded(titles[-1]) if titles else None
    return Part(block.start + 1, passage.text, heading=heading)


def _editable(case: Case, merged: Merged | None) -> bytes | None:
    if case.mine is None or None in (decode(case.mine), decode(case.new or b"")):
        return None
    if merged:
        return merged.marked()
    return case.mine if case.form in ("reworded", "lift", "swap") else None
