"""Merge different edits to one paragraph, item, row or heading.

Each sentence takes its words from one side. The other may have changed its marks and wrapping.
"""

import re
from itertools import accumulate
from operator import eq
from typing import NamedTuple

from mosaic_install.merge.diff import Edit, edits, untouched
from mosaic_install.merge.pieces import changed
from mosaic_install.merge.prose.units import unstyled

_SPACED = re.compile(r"(\s*+(?:(?<=\n)>[> ]*+)?)(\||(?>\\\||[^\s|])++)")
_OPENING_MARKS = "*_`(\"'“‘"
_CLOSING_MARKS = "*_`\"'”’.,;:!?"
_STOPS = frozenset(".!?")


class _Word(NamedTuple):
    space: str  # or the line break, before it
    opening: str
    core: str
    closing: str


class _Side(NamedTuple):
    words: list[_Word]
    places: dict[int, int]  # of each word of the base that it kept
    changes: dict[tuple[int, int, tuple[str, ...]], Edit]
    """Its edits, by the span of the base that each replaces and the words that it puts there."""


def merge_words(base: str, mine: str, new: str) -> str | None:
    """The text with both sides' edits, or None unless they are clearly independent."""
    ends = [_end(text) for text in (base, mine, new)]
    if len({end.strip() for end in ends}) == 2:
        # A full stop that one side added goes after any words that the other did.
        base, mine, new = (t.removesuffix(e) for t, e in zip((base, mine, new), ends, strict=True))
    else:
        ends = [text[len(text.rstrip()) :] for text in (base, mine, new)]
    old, *sides = _split(base, mine, new)
    old_keys = _keys(old)
    ours, theirs = (_side(old_keys, words) for words in sides)
    if _share_a_sentence(old, ours, theirs):
        return None
    merged: list[_Word | None] = []
    done = 0
    for change in sorted(ours.changes.keys() | theirs.changes.keys()):
        side, other = (ours, theirs) if change in ours.changes else (theirs, ours)
        edit = side.changes[change]
        if edit.start < done:
            return None
        merged += _kept(old, ours, theirs, range(done, edit.start))
        written = side.words[edit.new_start : edit.new_end]
        merged += written if change in other.changes else _remarked(written, edit, old, other)
        done = edit.end
    merged += _kept(old, ours, theirs, range(done, len(old)))
    if None in merged:
        return None
    return "".join("".join(word) for word in merged if word) + changed(*ends)


def merge_restyled(base: str, mine: str, new: str) -> str | None:
    """Like `merge_words`, but only if one side changed no word."""
    if not (base.strip() and mine.strip() and new.strip()):
        return None
    letters = _letters(base)  # most texts differ even in these, which are far quicker to find
    alike = (side for side in (mine, new) if _letters(side) == letters)
    is_restyled = any(eq(*map(_keys, _split(side, base))) for side in alike)
    return merge_words(base, mine, new) if is_restyled else None


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _end(text: str) -> str:
    return text[len(text.rstrip().rstrip(".!;")) :]


def _split(*texts: str) -> list[list[_Word]]:
    """The words of each text. Most are in all of them, and are taken apart once."""
    versions = [_SPACED.findall(text.rstrip()) for text in texts]
    words = {written: _word(*written) for written in set().union(*versions)}
    return [[words[written] for written in version] for version in versions]


def _word(space: str, word: str) -> _Word:
    opened = word.lstrip(_OPENING_MARKS)
    if core := opened.rstrip(_CLOSING_MARKS if "(" in opened else _CLOSING_MARKS + ")"):
        return _Word(space, word[: len(word) - len(opened)], core, opened[len(core) :])
    return _Word(space, "", word, "")


def _keys(words: list[_Word]) -> list[str]:
    """The words, the same whichever bullet, item number or quotation marks they have."""
    keys = [word.core if word.core.isalnum() else unstyled(word.core) for word in words]
    if keys and keys[0] in "*+":
        keys[0] = "-"
    elif keys and keys[0].isdigit() and words[0].closing in (".", ")"):
        keys[0] = "1"
    return keys


def _side(old_keys: list[str], words: list[_Word]) -> _Side:
    keys = _keys(words)
    found = edits(old_keys, keys)
    changes = {(e.start, e.end, tuple(keys[e.new_start : e.new_end])): e for e in found}
    return _Side(words, untouched(found, len(old_keys)), changes)


def _share_a_sentence(old: list[_Word], ours: _Side, theirs: _Side) -> bool:
    """Whether each side has an edit of its own to the words of one sentence."""
    sentence = [0, *accumulate(map(_ends_a_sentence, old))]

    def reworded(side: _Side, other: _Side) -> set[int]:
        found: set[int] = set()
        for change in side.changes.keys() - other.changes.keys():
            start, end, _, new_end = side.changes[change]
            is_between = start == end and (start == 0 or _ends_a_sentence(old[start - 1]))
            if not (is_between and _ends_a_sentence(side.words[new_end - 1])):
                found.update(sentence[start : max(end, start + 1)])
        return found

    at_one_place = {c[:2] for c in ours.changes.keys() - theirs.changes.keys()}
    if any(change[:2] in at_one_place for change in theirs.changes):
        return True
    return bool(reworded(ours, theirs) & reworded(theirs, ours))


def _ends_a_sentence(word: _Word) -> bool:
    return not _STOPS.isdisjoint(word.closing)


def _kept(old: list[_Word], ours: _Side, theirs: _Side, span: range) -> list[_Word | None]:
    """Words that both sides kept, with the marks of either. None for one that they mark apart."""
    words: list[_Word | None] = []
    for i in span:
        versions = old[i], ours.words[ours.places[i]], theirs.words[theirs.places[i]]
        if len(set(versions)) < 3:
            words.append(changed(*versions))
            continue
        spaces, *parts = zip(*versions, strict=True)
        clash = any(len(set(part)) == 3 for part in parts)
        words.append(None if clash else _Word(changed(*spaces), *(changed(*p) for p in parts)))
    return words


def _remarked(
    written: list[_Word], edit: Edit, old: list[_Word], other: _Side
) -> list[_Word | None]:
    """One side's new words, within the marks that the other put around those they replace."""
    if any(i not in other.places for i in range(edit.start, edit.end)):
        return [None]
    was = old[edit.start : edit.end]
    now = [other.words[other.places[i]] for i in range(edit.start, edit.end)]
    if not was or not written:
        # There is no word to carry a mark, so those on either hand must be as they were.
        around = range(max(0, edit.start - 1), min(len(old), edit.end + 1))
        theirs = [(old[i], other.words[other.places[i]]) for i in around if i in other.places]
        if written:
            marks = [(a.closing, b.closing) for a, b in theirs[:1] if edit.start]
            marks += [(a.opening, b.opening) for a, b in theirs[-1:] if edit.end < len(old)]
            return [*written] if all(a == b for a, b in marks) else [None]
        return [] if _marks(was) == _marks(now) else [None]
    openings = was[0].opening, written[0].opening, now[0].opening
    closings = was[-1].closing, written[-1].closing, now[-1].closing
    if _marks(was)[1:-1] != _marks(now)[1:-1] or 3 in (len(set(openings)), len(set(closings))):
        return [None]
    space = changed(was[0].space, written[0].space, now[0].space)
    words = [written[0]._replace(space=space, opening=changed(*openings)), *written[1:]]
    return [*words[:-1], words[-1]._replace(closing=changed(*closings))]


def _marks(words: list[_Word]) -> list[str]:
    return [mark for word in words for mark in (word.opening, word.closing)]
