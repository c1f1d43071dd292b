"""`remove-key` in one text."""

from mosaic_install.merge.rekeying.cutting import as_comments, cut, preface, with_emptied
from mosaic_install.merge.rekeying.finding import Found
from mosaic_install.merge.rekeying.moving import StepContext
from mosaic_install.merge.rekeying.outline import Outline
from mosaic_install.text.keys import DISUSED, Key, between


def removed(outline: Outline, key: Key, context: StepContext) -> tuple[Outline, bool]:
    """A value of the user's becomes a comment. Also says whether one went, for want of a way to."""
    has_lost, repealed = False, _repealed(context)

    def may_go(outer: Found) -> bool:
        return context.may_empty(between(key, 0, outer.trail[-1].used))

    left = context.named(outline, key)
    rests = {found.rest for found in left}
    while left:  # neighbours between commas take more than one turn
        splices = []
        for found in left:
            is_shipped = context.is_shipped(outline, found, key)
            if found.member.kind == "default" and not is_shipped:
                continue
            going = with_emptied(outline, found, may_go)
            kept = preface(outline, going)
            if not is_shipped and outline.takes_comments and outline.has_own_lines(going.member):
                kept.append(f"{outline.signs[0]} {DISUSED}")
                kept += as_comments(outline, going.member)
            else:
                has_lost = has_lost or not is_shipped
                kept += preface(outline, found) if going is not found else ()
            splices.append(cut(outline, going, [line for line in kept if line not in repealed]))
        outline = outline.spliced(splices)
        left = [found for found in context.in_force(outline, key) if found.rest in rests]
    return outline, has_lost


def _repealed(context: StepContext) -> set[str]:
    """The shipped lines that the release no longer has."""
    if not (context.base and context.release):
        return set()
    old, new = (
        {*map(str.strip, each.text.split("\n"))} for each in (context.base, context.release)
    )
    return old - new
