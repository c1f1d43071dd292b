"""Adjust the three texts after a key has moved, so that the move itself causes no conflict."""

from mosaic_install.merge.rekeying.cutting import (
    preface,
    preface_start,
    said,
    with_emptied,
    without,
)
from mosaic_install.merge.rekeying.finding import Found, find
from mosaic_install.merge.rekeying.outline import Member, Outline
from mosaic_install.text.keys import Key


def reconciled(
    key: Key, base: Outline, mine: Outline, new: Outline
) -> tuple[Outline, Outline, Outline]:
    """The base, mine and new, ready to merge. `key` is the new name, which all three now use."""
    olds, ours, theirs = (find(side, key) for side in (base, mine, new))
    if len({each.rest for each in (*olds, *ours, *theirs)}) > 1:
        return base, mine, new
    if len(olds) == 1 and not theirs and any(_differ(base, olds[0], mine, each) for each in ours):
        # The key lives on, though the release does not show it. The user's value is an addition.
        return without(base, olds[0], preface(base, olds[0])), mine, new
    if len(olds) != 1 or len(theirs) != 1 or len(ours) > 1:
        return base, mine, new
    if not ours:  # the user deleted it, which must not look like deleting its new container
        if _differ(base, olds[0], new, theirs[0]):
            return base, mine, new
        return _lacking(base, olds[0]), mine, _lacking(new, theirs[0])
    was, own, now = preface(base, olds[0]), preface(mine, ours[0]), preface(new, theirs[0])
    if own == was or not mine.has_own_lines(ours[0].member):
        return base, mine, new
    if now != was:  # both changed the comment above it, and the user's lines go below
        was, own = now, now + [line for line in own if line not in was and line not in now]
    sides = ((base, olds[0]), (mine, ours[0]), (new, theirs[0]))
    common = set.intersection(*({*_siblings(*side)} for side in sides))
    old_place, our_place, their_place = (_follows(*side, common) for side in sides)
    # Among settings a comment is merged apart from its key, so the release's order is taken now.
    is_reordered = mine.dialect is not None and our_place == old_place != their_place
    after = their_place if is_reordered and not ours[0].member.is_container else None
    return _rewritten(base, olds[0], was, after), _rewritten(mine, ours[0], own, after), new


def _differ(one: Outline, in_one: Found, other: Outline, in_other: Found) -> bool:
    return said(one, in_one.member) != said(other, in_other.member)


def _lacking(outline: Outline, found: Found) -> Outline:
    return without(outline, with_emptied(outline, found, lambda _: True))


def _siblings(outline: Outline, found: Found) -> dict[Key, Member]:
    others = (each for each in found.parent.children if each is not found.member)
    return {outline.folded(each.key): each for each in others}


def _follows(outline: Outline, found: Found, among: set[Key]) -> Key:
    """The nearest of these keys that stands above a member. Empty if none does."""
    earlier = reversed(found.parent.children[: found.trail[-1].position])
    return next(filter(among.__contains__, (outline.folded(each.key) for each in earlier)), ())


def _rewritten(outline: Outline, found: Found, comments: list[str], after: Key | None) -> Outline:
    """With these comments above a member, which goes below the key `after` if one is given."""
    text, member = outline.text, found.member
    start, end = preface_start(outline, found), outline.line_end(member.end)
    lines = "".join(f"{outline.margin(member)}{line}\n" for line in comments)
    lines += text[outline.line_start(member.start) : end]
    at = start
    if after:
        at = outline.line_end(_siblings(outline, found)[after].end)
    elif after is not None:
        first = found.trail[-1]._replace(member=found.parent.children[0], position=0)
        at = preface_start(outline, Found((*found.trail[:-1], first)))
    if at <= start:
        return outline.edited(text[:at] + lines + text[at:start] + text[end:])
    return outline.edited(text[:start] + text[end:at] + lines + text[at:])
