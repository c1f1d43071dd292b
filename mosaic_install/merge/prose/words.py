"""Merge different edits to one paragraph, item, row or heading, word by word."""

import re
from itertools import accumulate
from typing import NamedTuple

from mosaic_install.merge.diff import Edit, edits, untouched
from mosaic_install.merge.pieces import changed, surplus
from mosaic_install.merge.prose.sense import turns
from mosaic_install.merge.prose.units import unstyled

# A path or a code span is one word: changed in two places, it is one that nobody tried.
_STOP = r"[.,;:!?]++(?=\s|$)"
_WORD = re.compile(
    r"(\s*+(?:(?<=\n)>[> ]*+)?)"
    rf"(\||\]\(|\(|{_STOP}|(?:`[^`]{{1,200}}+`|\\\||[.,;:!?]++(?=\S)|\](?!\()|[^\s|.,;:!?\]])++)"
)
_NUMBER = re.compile(r"\W*+\d[\d.,]*+\W*+")


class _Words(NamedTuple):
    keys: list[str]  # the same however a code span is wrapped
    texts: list[str]
    gaps: list[str]  # the space or line break before each word


class _Change(NamedTuple):
    """`base[start:end]` became `words`."""

    start: int
    end: int
    words: tuple[str, ...]


def merge_words(base: str, mine: str, new: str) -> str | None:
    """The text with both sides' edits, or None unless they are clearly independent."""
    old, ours, theirs = _split(base), _split(mine), _split(new)
    my_edits, new_edits = edits(old.keys, ours.keys), edits(old.keys, theirs.keys)
    mine_changed, new_changed = _changes(my_edits, ours), _changes(new_edits, theirs)
    changes = _outermost({*mine_changed, *new_changed})
    if changes is None or _interfere(old.keys, set(mine_changed), set(new_changed)):
        return None
    my_places, new_places = untouched(my_edits, len(old.keys)), untouched(new_edits, len(old.keys))
    if mine_changed and new_changed and mine_changed.keys() != new_changed.keys():
        if 3 * min(len(my_places), len(new_places)) < len(old.keys):
            return None  # one side wrote it afresh, so the other's edit was meant for another text
        if not set.intersection(*(set(re.findall(r"\w+", text)) for text in (base, mine, new))):
            return None  # one side replaced the name and the other the value
    parts: list[str] = []
    done = 0
    for change in (*changes, _Change(len(old.keys), len(old.keys), ())):
        for b in range(done, change.start):
            m, n = my_places[b], new_places[b]
            parts.append(changed(old.gaps[b], ours.gaps[m], theirs.gaps[n]))
            parts.append(changed(old.texts[b], ours.texts[m], theirs.texts[n]))
        side = ours if change in mine_changed else theirs
        at = (mine_changed if side is ours else new_changed)[change] if change.words else 0
        gaps = side.gaps[at : at + len(change.words)]
        other, places = (theirs, new_places) if side is ours else (ours, my_places)
        if gaps and 0 < change.start < change.end and change.start in places:
            gaps[0] = changed(old.gaps[change.start], gaps[0], other.gaps[places[change.start]])
        parts += [gap + side.texts[i] for i, gap in enumerate(gaps, at)]
        done = change.end
    result = "".join(parts) + changed(*(text[len(text.rstrip()) :] for text in (base, mine, new)))
    return None if surplus(*map(_terms, (base, mine, new, result))) else result


def _split(text: str) -> _Words:
    found = _WORD.findall(text.rstrip())
    texts = [word for _, word in found]
    keys = [word if word.isalnum() else unstyled(word) for word in texts]
    if keys and keys[0] in "*+":
        keys[0] = "-"
    elif not text.strip("|:- \n"):
        keys = [re.sub("-+", "-", key) for key in keys]
    return _Words(keys, texts, [gap for gap, _ in found])


def _changes(found: list[Edit], side: _Words) -> dict[_Change, int]:
    """A side's changes, and where the words of each stand in that side."""
    return {
        _Change(start, end, tuple(side.keys[new_start:new_end])): new_start
        for start, end, new_start, new_end in found
    }


def _outermost(changes: set[_Change]) -> list[_Change] | None:
    """The changes in order, less any that is part of another. None if two others touch."""
    result: list[_Change] = []
    for change in sorted(changes, key=lambda c: (c.start, -c.end, -len(c.words))):
        if not result or result[-1].end < change.start:
            result.append(change)
        elif not _includes(result[-1], change):
            return None
    return result


def _includes(whole: _Change, part: _Change) -> bool:
    """Whether one change is another and more: it removes further, or goes on at one end."""
    if part.end > whole.end or not part.words:
        return part.end <= whole.end and not whole.words
    if _NUMBER.fullmatch("".join(part.words)):
        return False  # "10" is no part of "10 thousand"
    size = len(part.words)
    return (whole.start == part.start and whole.words[:size] == part.words) or (
        whole.end == part.end and whole.words[-size:] == part.words
    )


def _interfere(base: list[str], mine: set[_Change], new: set[_Change]) -> bool:
    """Whether one side's change alters what the other's means, within a sentence."""
    sentence = [0, *accumulate(word in ("|", ".", "!", "?") for word in base)]

    def sentences(change: _Change) -> set[int]:
        return set(sentence[change.start : max(change.end, change.start + 1)])

    def is_number(change: _Change) -> bool:
        return bool(_NUMBER.fullmatch("".join(base[change.start : change.end])))

    for own, other in ((mine - new, new - mine), (new - mine, mine - new)):
        touched = {index for change in other for index in sentences(change)}
        reworded = {i for c in other if c.words and not is_number(c) for i in range(c.start, c.end)}
        for change in own:
            if not sentences(change) & touched:
                continue
            if turns(" ".join(base[change.start : change.end]), " ".join(change.words)):
                return True
            # A number belongs with its name and its unit: "timeout to 30", "5 whole minutes".
            near = reworded.intersection(range(change.start - 2, change.end + 2))
            if is_number(change) and any(sentence[i] == sentence[change.start] for i in near):
                return True
    return False


def _terms(text: str) -> list[str]:
    """The words that carry meaning, near enough: all but the shortest."""
    return re.findall(r"\w{4,}", text.lower())
