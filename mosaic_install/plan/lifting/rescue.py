"""Rescuing the user's text from a framework file that is about to be replaced."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from mosaic_install.home.files import Blob, File, digest
from mosaic_install.home.record import Entry
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.edits import MARK_LENGTH, Edits, find_edits, marks, words
from mosaic_install.plan.lifting.overrides import lift, lifted_marks, unusable
from mosaic_install.plan.model import Action
from mosaic_install.plan.parking import park
from mosaic_install.plan.privacy import confine
from mosaic_install.text.encoding import canonical, decode, foreign_line, same
from mosaic_install.text.formats import is_prose
from mosaic_install.text.markdown import Block

_NAMED = 12
"""How many deleted blocks a report quotes."""

Earlier = Callable[[str], Iterable[Blob]]
"""Gives the texts that past releases shipped at a path."""


class Rescue(NamedTuple):
    action: Action
    reason: str


def rescue(
    draft: Draft, path: str, origin: str, live: File, entry: Entry, earlier: Earlier
) -> Rescue:
    """Lift or park what the user wrote in `live`, which stood at `origin` and belongs at `path`."""
    olds = {*earlier(origin), *earlier(path)}
    if is_stale(live.data, entry, olds):
        return Rescue("update", "This was an earlier release's text, with nothing of yours in it.")
    text = decode(live.data)
    if not entry.overrides or text is None or not is_prose(path):
        cause = "Your copy differs from the shipped one, and has no overrides file to go to."
    elif foreign_line(text):
        cause = "Your copy is not UTF-8, so its text cannot be moved safely."
    elif fault := unusable(draft, entry.overrides):
        cause = f"Your text cannot go to its overrides file: {fault}."
    else:
        edits = _edits(draft, path, text, entry, olds)
        if edits.recognised:
            chosen = edits.added + edits.reworded
            lift(draft, entry.overrides, path, edits.blocks, chosen, edits.reworded)
            if chosen:
                confine(draft, origin, entry.overrides)
            return Rescue("lift" if chosen else "update", _told(edits, entry.overrides))
        cause = "Your copy is like no known release, so your rules cannot be told from old ones."
    original = draft.home.read(origin)
    data = original.data if isinstance(original, File) else live.data
    return Rescue("park", f"{cause} It is in {park(draft, origin, data, path, cause)}.")


def _edits(draft: Draft, path: str, text: str, entry: Entry, olds: Iterable[Blob]) -> Edits:
    """Compare a file with the shipped text that it is nearest to, which may be an old one."""
    blobs = filter(None, (entry.base, entry.shipped, *sorted(olds, key=lambda old: old.digest)))
    shipped = {blob: marks(_text(blob)) for blob in blobs}
    known = set(entry.past).union(*shipped.values())
    own = marks(text)
    if entry.base and all(own & each <= shipped[entry.base] for each in shipped.values()):
        base = entry.base
    else:
        base = min(shipped, key=lambda blob: len(own ^ shipped[blob]))
    # An old file that is put back may hold what was lifted from it for its successor.
    install = draft.home.install
    if install and (heir := install.files.get(install.moved.get(path) or "")) and heir.overrides:
        known |= set() if unusable(draft, heir.overrides) else lifted_marks(draft, heir.overrides)
    edits = find_edits(text, _text(base), known, base == entry.base)
    if entry.base and entry.waiting == "unknown-base":  # what it adds may be older law
        doubtful = [block for block in edits.added if not block.level]
        headings = [block for block in edits.added if block.level]
        return edits._replace(added=headings, reworded=edits.reworded + doubtful)
    return edits


def is_stale(data: bytes, entry: Entry, olds: Iterable[Blob]) -> bool:
    """Whether a file is just what an earlier release shipped, put back by an editor or by git."""
    if any(digest(form)[:MARK_LENGTH] in entry.past for form in (data, canonical(data))):
        return True
    return any(same(old.read(), data) for old in olds)


def remember_past(old: Entry, new: Blob, overrides: str | None) -> tuple[str, ...]:
    """Mark the text that the release drops, so that it is known if it ever comes back."""
    if old.shipped == new:
        return old.past
    past = {*old.past, old.shipped.digest[:MARK_LENGTH]} - {new.digest[:MARK_LENGTH]}
    if overrides:
        past = (past | marks(_text(old.shipped))) - marks(_text(new))
    return tuple(sorted(past))


def _text(blob: Blob) -> str:
    return decode(blob.read()) or ""


def _told(edits: Edits, overrides: str) -> str:
    counts = (("added", edits.added), ("reworded", edits.reworded))
    done = " and ".join(f"{len(blocks)} {verb}" for verb, blocks in counts if blocks)
    sentences = [f"Your blocks ({done}) stay in force in {overrides}."] if done else []
    if edits.deleted:
        named = ", ".join(map(_opening, edits.deleted[:_NAMED]))
        more = len(edits.deleted) - _NAMED
        rest = f" and {more} more" if more > 0 else ""
        sentences.append(f"The release's text applies again where you had deleted {named}{rest}.")
    return " ".join(sentences) or "Your copy held no text that was not shipped."


def _opening(block: Block) -> str:
    first = words(block).split()
    return '"' + " ".join(first[:10]) + "..." * (len(first) > 10) + '"'
