"""`remove-key` in one text."""

from mosaic_install.merge.rekeying.cutting import as_comments, preface, with_emptied, without
from mosaic_install.merge.rekeying.finding import Found, find
from mosaic_install.merge.rekeying.moving import Sides
from mosaic_install.merge.rekeying.outline import Outline
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.keys import Key, between

NO_LONGER_USED = "No longer used:"


def removed(outline: Outline, key: Key, sides: Sides) -> tuple[Outline, bool]:
    """A value of the user's becomes a comment. Also says whether one went, for want of a way to."""
    has_lost = False
    for index in reversed(range(len(find(outline, key)))):
        found = find(outline, key)[index]
        is_shipped = sides.is_shipped(outline, found, key)
        if found.member.kind == "default" and not is_shipped:
            continue

        def may_go(outer: Found) -> bool:
            return sides.may_empty(between(key, 0, outer.trail[-1].used))

        going = with_emptied(outline, found, may_go)
        kept = preface(outline, going)
        if not is_shipped and outline.takes_comments and outline.has_own_lines(going.member):
            kept += (f"{outline.signs[0]} {NO_LONGER_USED}", *as_comments(outline, going.member))
        else:
            has_lost = has_lost or not is_shipped
            kept += preface(outline, found) if going != found else ()
        outline = outline.edited(without(outline, going, _not_repealed(kept, sides)))
    return outline, has_lost


def _not_repealed(comments: list[str], sides: Sides) -> list[str]:
    """Those that are the user's, or that the release still has."""
    old, new = (
        {line.strip() for line in split_lines(side.text if side else "")}
        for side in (sides.base, sides.release)
    )
    return [line for line in comments if line not in old or line in new or not sides.release]
