"""Taking a `remove-key` back in one text: the comment that it made is a setting again."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from mosaic_install.merge.rekeying.cutting import preface, with_emptied, without
from mosaic_install.merge.rekeying.finding import find, in_force
from mosaic_install.merge.rekeying.outline import Outline, Stuck
from mosaic_install.text.keys import DISUSED, Key, words_of

_MOST_LINES = 60
"""The file is read again for each line that may be the setting's last."""


def restored(outline: Outline, key: Key, release: Outline | None) -> Outline:
    sign = re.escape(outline.signs[0])
    mark = rf"{sign} {DISUSED}\n"
    pattern = rf"(?m)^([ \t]*){mark}(?P<comment>(?:\1(?!{mark}){sign}.*\n)+)"
    if in_force(outline, key):  # the user has set it anew
        return outline
    for found in reversed(list(re.finditer(pattern, outline.text))):
        comments = found["comment"].splitlines(True)
        lines = [re.sub(rf"{sign} ?", "", each, count=1) for each in comments]
        if _may_set(outline, lines, key):
            outline = _uncommented(outline, found, lines, key, release)
    return outline


def without_default(release: Outline, key: Key) -> Outline:
    """The release's text, ready to merge with one in which the user's value is back."""
    for _ in find(release, key):
        if left := find(release, key):
            release = without(release, with_emptied(release, left[0], lambda _: True))
    return release


def _may_set(outline: Outline, lines: list[str], key: Key) -> bool:
    """Whether the first line names the key or a container of it, and some line its last word."""

    def has(text: str, word: str) -> bool:
        return outline.folded((word.partition(" ")[0],))[0] in ".".join(outline.folded((text,)))

    words = words_of(key)
    return any(has(lines[0], word) for word in words) and has("".join(lines), words[-1])


def _uncommented(
    outline: Outline, found: re.Match[str], lines: list[str], key: Key, release: Outline | None
) -> Outline:
    """Other comments may follow, so it takes the only reading that sets this key and no more."""
    head, comments = outline.text[: found.start()], found["comment"].splitlines(True)
    margin, shipped = found[1], find(release, key) if release else []
    if release and shipped and not shipped[0].member.is_container:
        said = {line.strip() for line in outline.text.split("\n")}
        head += "".join(f"{margin}{c}\n" for c in preface(release, shipped[0]) if c not in said)
    readings = []
    for size in _sizes(lines):
        with suppress(Stuck):
            text = "".join((head, *lines[:size], *comments[size:], outline.text[found.end() :]))
            readings.append(outline.edited(text))
    fitting = [each for each in readings if _adds_only(outline, each, key)]
    if len(fitting) == 1:
        return fitting[0]
    if readings and not any(_set_at(each, key) - _set_at(outline, key) for each in readings):
        return outline  # it is another key's
    raise Stuck(f'is used again, so take your setting of it out of its comment, "{DISUSED}"')


def _sizes(lines: list[str]) -> Iterator[int]:
    """A setting does not end before a line that lies deeper than its first."""
    for size in range(1, min(len(lines), _MOST_LINES) + 1):
        following = next((line for line in lines[size:] if line.strip()), "")
        if lines[size - 1].strip() and _depth(following) <= _depth(lines[0]):
            yield size


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _set_at(outline: Outline, key: Key) -> Counter[str]:
    return Counter(value for each in in_force(outline, key) for value in each.member.values())


def _adds_only(before: Outline, after: Outline, key: Key) -> bool:
    added = Counter(after.root.values()) - Counter(before.root.values())
    return bool(added) and added == _set_at(after, key) - _set_at(before, key)
