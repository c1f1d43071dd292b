"""`move-key` in one text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

from mosaic_install.merge.rekeying.cutting import (
    as_comments,
    cutting_of,
    preface,
    said,
    with_emptied,
    without,
)
from mosaic_install.merge.rekeying.finding import Found, Trail, find, first, in_force, retraced
from mosaic_install.merge.rekeying.outline import Member, Outline, Splice, Stuck
from mosaic_install.merge.rekeying.placing import inserted, opened_up, spelled, target_of, way_in
from mosaic_install.text.keys import Key, between

_ASIDE = ("mosaic0aside",)  # a key that no file has, where a value waits between two moves
_ALWAYS_MOVED = 10  # members, however large the file
_MOST_READ = 2_000_000  # characters


class StepContext:
    """What a step needs to know beside the text."""

    def __init__(
        self,
        base: Outline | None,
        release: Outline | None,
        may_empty: Callable[[Key], bool] = lambda _: True,
    ) -> None:
        self.base = base
        """As it was before this step. What it has is not the user's."""
        self.release = release
        self.may_empty = cache(may_empty)
        """Whether the container at a key goes with its last member."""
        self._shipped = cache(
            lambda key: {said(base, old.member) for old in find(base, key)} if base else set()
        )

    def named(self, outline: Outline, key: Key) -> list[Found]:
        """What a step is about. Where `db` itself was shipped, that is never `db.host`."""
        is_whole = self.base and outline.syntax != "toml" and first(self.base, key)
        return [each for each in find(outline, key) if not (each.rest and is_whole)]

    def in_force(self, outline: Outline, key: Key) -> list[Found]:
        return [each for each in self.named(outline, key) if each.member.kind != "default"]

    def is_shipped(self, outline: Outline, found: Found, key: Key) -> bool:
        return said(outline, found.member) in self._shipped(key + found.rest)


def moved(outline: Outline, old: Key, new: Key, context: StepContext) -> Outline:
    if not context.named(outline, old):
        return outline
    was, now = outline.folded(old), outline.folded(new)
    shorter = min(len(was), len(now))
    if was == now or was[:shorter] != now[:shorter]:
        return _carried(_without_doubles(outline, old, new, context), old, new, context)
    # One key lies inside the other, so the value steps aside first.
    if len(now) > len(was) and in_force(outline, new):
        return outline
    aside = between(old, 0, shorter - 1) + _ASIDE
    outline = _carried(outline, old, aside, StepContext(None, None))
    return moved(outline, aside, new, StepContext(None, context.release, context.may_empty))


def _check_work(outline: Outline, moves: int) -> None:
    """The file is read again after each member that leaves its place."""
    if moves > _ALWAYS_MOVED and moves * len(outline.text) > _MOST_READ:
        raise Stuck(f"has to move in {moves} places, which is too many for a file of this size")


def _scope(outline: Outline, found: Found, old: Key, new: Key) -> Trail:
    """The innermost container that both keys lie in. Each `server` or list item is its own."""
    was, now = outline.folded(old), outline.folded(new)[:-1]
    trail = found.trail[:-1]
    while len(trail) > 1:
        member, used = trail[-1].member, trail[-1].used
        # A TOML table's own tables are written beside it.
        is_spread = outline.syntax == "toml" and member.kind == "section"
        if was[:used] == now[:used] and (_is_table_item(outline, member) or not is_spread):
            break
        trail = trail[:-1]
    return trail


def _is_table_item(outline: Outline, member: Member) -> bool:
    return outline.syntax == "toml" and outline.text.startswith("[[", member.start)


def _rivals(outline: Outline, found: Found, old: Key, new: Key) -> list[Found]:
    """What is in force at the new key already, unless the key may repeat."""
    there = in_force(outline, new + found.rest, _scope(outline, found, old, new))
    arguments = _arguments(found.member, old, new).lstrip() or new[-1].partition(" ")[2]
    repeats = outline.dialect.repeatable if outline.dialect else "(?!)"
    return [
        each
        for each in there
        if not each.rest and each.member is not found.member
        if not _is_table_item(outline, each.member)
        if each.member.key[0].partition(" ")[2] == arguments or not each.member.aliases
        if each.member.is_container or not re.fullmatch(repeats, outline.folded(new)[-1])
    ]


def _without_doubles(outline: Outline, old: Key, new: Key, context: StepContext) -> Outline:
    """Where both keys are set, leave the one that the user gave its value."""
    while True:
        pairs = [
            (source, rivals[-1])
            for source in context.in_force(outline, old)
            if (rivals := _rivals(outline, source, old, new))
        ]
        if not pairs:
            return outline
        _check_work(outline, len(pairs))
        source, rival = pairs[0]
        text = outline.text
        if source.member.is_container and rival.member.is_container and source.member.children:
            _check_work(outline, len(source.member.children))
            for key in dict.fromkeys(child.key for child in source.member.children):
                inner = source.rest + key
                outline = moved(outline, old + inner, new + inner, context)
        elif context.is_shipped(outline, source, old) or _adds_nothing(outline, source, rival):
            outline = without(outline, source, preface(outline, source))
        elif context.is_shipped(outline, rival._replace(rest=source.rest), new):
            outline = without(outline, rival, preface(outline, rival))
        elif [*source.member.values()] == [*rival.member.values()] and outline.takes_comments:
            kept = [*preface(outline, source), *as_comments(outline, source.member)]
            outline = without(outline, source, kept)
        if outline.text == text:
            raise Stuck(f"is now {'.'.join(new)}, and you have set both")


def _adds_nothing(outline: Outline, source: Found, rival: Found) -> bool:
    is_empty = source.member.is_container and not source.member.children
    return is_empty or said(outline, source.member) == said(outline, rival.member)


def _carried(outline: Outline, old: Key, new: Key, context: StepContext) -> Outline:
    """Those that can are renamed where they stand, all at once. The others move one by one."""

    def sources(outline: Outline) -> list[Found]:
        # A line that is commented out stays behind once the new key is in force.
        return [
            each
            for each in context.named(outline, old)
            if each.member.kind != "default" or not _rivals(outline, each, old, new)
        ]

    before, found = outline, sources(outline)
    renames = [list(_renames(outline, each, old, new, context)) for each in found]
    outline = outline.spliced(
        Splice(member.key_start, member.key_end, key) for each in renames for member, key in each
    )
    _check_work(outline, renames.count([]))
    for _ in range(renames.count([])):
        if left := sources(outline):
            outline = _carried_one(outline, left[0], old, new, context)
    arrived = Counter(v for each in find(outline, new) for v in each.member.values())
    is_whole = Counter(before.root.values()) == Counter(outline.root.values())
    if not is_whole or Counter(v for each in found for v in each.member.values()) - arrived:
        raise Stuck(f"is now {'.'.join(new)}, for which the file's layout has no place")
    return outline


def _renames(
    outline: Outline, found: Found, old: Key, new: Key, context: StepContext
) -> Iterator[tuple[Member, str]]:
    """The keys to write over, if that is all that a move takes."""
    member = found.member
    written = outline.text[member.key_start : member.key_end]
    target = target_of(outline, new + found.rest, found, context.release)
    scope = _scope(outline, found, old, new)
    if member.kind == "section" and outline.syntax == "toml":
        for inner in (member, *(each for each in member.children if each.kind == "section")):
            key = target.key if inner is member else target.key + inner.key
            yield inner, spelled(outline, key, written)
        return
    trail, missing = (scope, []) if member.kind == "section" else way_in(outline, scope, target)
    if not missing and trail[-1].member is found.parent:
        name = spelled(outline, between(target.key, trail[-1].used), written)
        name += _arguments(member, old, new)
        if member.kind == "section" and written.endswith('"') and not member.aliases:
            name = re.sub(r"\.(.*)", r' "\1"', name)
        yield member, name


def _arguments(member: Member, old: Key, new: Key) -> str:
    """The rest of a block's header, where a step names it by its first word alone."""
    if not member.aliases or " " in old[-1] + new[-1]:
        return ""
    return "".join(member.key[0].partition(" ")[1:])


def _carried_one(
    outline: Outline, found: Found, old: Key, new: Key, context: StepContext
) -> Outline:
    scope, member = _scope(outline, found, old, new), found.member
    target = target_of(outline, new + found.rest, found, context.release)
    cutting, like = cutting_of(outline, found), outline.text[member.key_start : member.key_end]
    cutting = cutting._replace(tail=_arguments(member, old, new) + cutting.tail)

    def may_go(outer: Found) -> bool:
        key = between(old, 0, outer.trail[-1].used)
        return len(outer.trail) > len(scope) and context.may_empty(key)

    going = with_emptied(outline, found, may_go)
    left = preface(outline, going) if going != found else []
    outline = without(outline, going, left)
    parent = way_in(outline, retraced(outline, scope), target)[0][-1].member
    if text := opened_up(outline, parent):
        outline = outline.edited(text)
    return outline.edited(inserted(outline, retraced(outline, scope), target, cutting, like))
