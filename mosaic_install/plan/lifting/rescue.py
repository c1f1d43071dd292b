"""Rescuing the user's text from a framework file that is about to be replaced."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from mosaic_install.home.files import Blob, File
from mosaic_install.home.record import MARK_LENGTH, Entry
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.earlier import Earlier, is_stale, up_to_base
from mosaic_install.plan.keeping.parking import park
from mosaic_install.plan.keeping.privacy import confine, why_apart
from mosaic_install.plan.lifting.addresses import OPENING_TAG, place
from mosaic_install.plan.lifting.edits import Edits, text_of, users_edits
from mosaic_install.plan.lifting.overrides import Unliftable, lift, lifted_already, unusable
from mosaic_install.plan.lifting.rendering import excerpt
from mosaic_install.plan.lifting.unreviewed import unreviewed, without
from mosaic_install.plan.lifting.wording import words
from mosaic_install.plan.model import Action
from mosaic_install.results.report import Gist
from mosaic_install.text.encoding import decode, encode, foreign_line
from mosaic_install.text.formats import MARKDOWN, is_prose
from mosaic_install.text.limits import is_too_large
from mosaic_install.text.listing import a_few
from mosaic_install.text.markdown import Block, split
from mosaic_install.text.similarity import line_set

_QUOTED_BLOCKS = 12
_QUOTED_WORDS = 10
_MOST_READ = 50_000_000  # characters
_UNEXPLAINED = "Your copy is like no known release, so your rules cannot be told from old ones."


class Rescued(NamedTuple):
    action: Action
    reason: str
    repealed: str = ""
    """What was dropped on purpose as an earlier release's text: all of the file, or blocks of it
    under their headings and lead-ins."""
    gist: Gist | None = None


def rescue(
    draft: Draft, path: str, origin: str, live: File, entry: Entry, earlier: Earlier
) -> Rescued:
    """Lift or park what the user wrote in `live`, which stood at `origin` and belongs at `path`."""
    olds = list(dict.fromkeys([*earlier(origin), *earlier(path)]))
    text = decode(live.data)
    if is_stale(live.data, entry, olds):
        reason = "This was an earlier release's text, with nothing of yours in it."
        return Rescued("update", reason, text or "")
    if not entry.overrides:
        cause = "Your copy differs from the shipped one, and has no overrides file to go to."
    elif text is None or not is_prose(path):
        cause = "Your copy differs from the shipped one, and only Markdown and text can be lifted."
    elif _is_too_large(text):
        cause = "Your copy differs from the shipped one, and is too large to be lifted."
    elif foreign_line(text):
        cause = "Your copy is not UTF-8, so its text cannot be moved safely."
    elif fault := unusable(draft, entry.overrides):
        cause = f"Your text cannot go to its overrides file: {fault}."
    elif draft.unexplained.get(origin) and unreviewed(text, [text_of(entry.shipped)])[1]:
        return _set_aside(draft, path, origin, live, entry)
    elif not (edits := _edits(draft, path, text, entry, olds)).recognised:
        cause = _UNEXPLAINED
    elif part := bound_to_its_file(edits):
        cause = f"You edited {part}, which would not mean the same in another file."
    elif edits.own and (fault := why_apart(draft, origin, entry.overrides)):
        cause = f"Your text cannot go to its overrides file: {fault}."
    else:
        try:
            return _lifted(draft, path, origin, edits, entry.overrides)
        except Unliftable as error:
            cause = f"{error.cause}."
    original = draft.home.read(origin)
    # Unreviewed text stays in force, so it must not hold what a migration has moved elsewhere.
    data = live.data
    if isinstance(original, File) and origin not in draft.unexplained:
        data = original.data
    return Rescued(
        "park", f"{cause} It is in {park(draft, origin, data, path, cause, entry.base)}."
    )


def _is_too_large(text: str) -> bool:
    """Each block is read with its headings and lead-ins, so a long one counts many times."""
    if is_too_large(text, MARKDOWN):
        return True
    if len(text) * text.count("\n") <= _MOST_READ:
        return False
    return sum(len(part.text) for each in place(split(text)) for part in each.context) > _MOST_READ


def _set_aside(draft: Draft, path: str, origin: str, live: File, entry: Entry) -> Rescued:
    """Park a legacy file of unknown text, less the rules that its pristine copy shows are new."""
    data, pristine, lifted = live.data, draft.unexplained[origin], ""
    assert entry.overrides and pristine
    # A file that lacks lines of that copy may be older than it, so what it adds may be old law.
    if line_set(pristine.read()) <= line_set(draft.home.data(origin) or b""):
        blocks, rules = unreviewed(decode(data) or "", [text_of(pristine), text_of(entry.shipped)])
        own = [rule.block for rule in rules if rule.block.kind != "front"]
        if own and not why_apart(draft, origin, entry.overrides):
            with suppress(Unliftable):  # they are then reviewed with the rest
                lift(draft, entry.overrides, path, blocks, own)
                confine(draft, origin, entry.overrides)
                data = encode(without(blocks, own), data)
                lifted = f"Your blocks ({len(own)} added) stay in force in {entry.overrides}. "
    place = park(draft, origin, data, path, _UNEXPLAINED)
    if lifted:
        top, slash, _ = entry.overrides.partition("/")
        gist = Gist(f"Your own rules are in {top}{slash}, and the rest is in .review/.")
        return Rescued("lift", f"{lifted}The rest is unreviewed, in {place}.", gist=gist)
    return Rescued("park", f"{_UNEXPLAINED} It is in {place}.")


def bound_to_its_file(edits: Edits) -> str | None:
    """Names a part of the file that holds an edit and cannot be carried, if there is one."""
    own = set(edits.own)
    for block, _, lead_ins, _ in place(edits.blocks):
        if block not in own:
            continue
        if block.kind == "front":
            return "its front matter"
        for shipped in (each for each in lead_ins if each not in own):
            if tag := re.search(rf"{OPENING_TAG}\s*$", shipped.text):
                return f"the text in its <{tag[1]}> tag"
    return None


def _lifted(draft: Draft, path: str, origin: str, edits: Edits, overrides: str) -> Rescued:
    chosen = edits.own
    lift(draft, overrides, path, edits.blocks, chosen, edits.reworded)
    if chosen:
        confine(draft, origin, overrides)
    repealed = excerpt(edits.blocks, edits.repealed)
    return Rescued("lift" if chosen else "update", _told(edits, overrides), repealed)


def _edits(draft: Draft, path: str, text: str, entry: Entry, olds: Sequence[Blob]) -> Edits:
    install = draft.home.install
    heir = install.files.get(install.moved.get(path) or "") if install else None
    if install and entry.base:
        past = {*entry.past, *(heir.past if heir else ())}  # a file's past moves with it
        received = [old for old in olds if old.digest[:MARK_LENGTH] in past]
    else:
        received = up_to_base(entry, olds) or list(olds)
    edits = users_edits(text, entry, received, [old for old in olds if old not in received])
    # An old file that is put back may hold what was lifted from it for its successor.
    if not heir or not heir.overrides or unusable(draft, heir.overrides):
        return edits
    there = lifted_already(draft, heir.overrides, edits.blocks)
    draft.section_targets.setdefault(path, set()).add(heir.overrides)
    return edits._replace(
        added=[block for block in edits.added if block not in there],
        reworded=[block for block in edits.reworded if block not in there],
    )


def _told(edits: Edits, overrides: str) -> str:
    counts = (("added", edits.added), ("reworded", edits.reworded))
    done = " and ".join(f"{len(blocks)} {verb}" for verb, blocks in counts if blocks)
    sentences = [f"Your blocks ({done}) stay in force in {overrides}."] if done else []
    if edits.deleted:
        deleted = _quoted(edits.deleted)
        sentences.append(f"The release's text applies again where you had deleted {deleted}.")
    if rules := [block for block in edits.repealed if not block.level]:
        sentences.append(f"An earlier release's text is not kept: {_quoted(rules)}.")
    return " ".join(sentences) or "Your copy held no text that was not shipped."


def _quoted(blocks: Sequence[Block]) -> str:
    return a_few([_opening(block) for block in blocks], _QUOTED_BLOCKS)


def _opening(block: Block) -> str:
    every = words(block).split()
    first = " ".join(every[:_QUOTED_WORDS])
    return f'"{first}..."' if len(every) > _QUOTED_WORDS else f'"{first}"'
