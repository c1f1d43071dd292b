"""A bare number means what the comment beside it says. Any word there may be its unit."""

import re
from collections import Counter

from mosaic_install.merge.diff import edits
from mosaic_install.text.markdown import indent

_NUMBER_SETTING = re.compile(
    r"""\s*(?:export )?"?([\w.-]++)"?\s*+[:=]?\s*+"?-?\d[\d._]*+[",;\s]*(?:[#;/].*)?"""
)
_KEY = re.compile(r"""[\s#;/]*+(?:export )?"?([\w.-]++)"?\s*+[:=]?\s*+"?-?\d""")
_DEFAULT = re.compile(r"[\s#;/]*+(?<=[#;/])[\w.-]++\s*+=")  # another setting, as in `#key = on`
_LINK = re.compile(r"\b\w++://\S+")
_SHORT = 20  # words


def changed_units(base: str, mine: str, result: str) -> set[str]:
    """The keys that the user gave a number, and whose comment in `result` may have another unit."""
    own_lines = set(mine.split("\n")).difference(base.split("\n"))
    keys = {match[1] for line in own_lines if (match := _NUMBER_SETTING.fullmatch(line))}
    if not keys:
        return set()
    before, after = _words_beside(keys, mine), _words_beside(keys, result)
    return {key for key in keys if _may_change_unit(before[key], after[key])}


def _may_change_unit(before: list[str], after: list[str]) -> bool:
    """Whether another word has taken the place of one, or a short comment is mostly new."""
    gone, come = set(before) - set(after), set(after) - set(before)
    if not gone or not come:
        return False
    changes = [(before[a:b], after[c:d]) for a, b, c, d in edits(before, after)]
    swaps = [
        (len(old), len(now))
        for old, now in changes
        if gone.intersection(old) and come.intersection(now) and not _is_one_word(old[0], now[0])
    ]
    if len(before) > _SHORT:  # few of its words can be the unit, so only a lone correction counts
        return swaps == [(1, 1)]
    is_mostly_new = 2 * len(gone) > len(set(before)) > 1
    return is_mostly_new or any(1 in sizes for sizes in swaps)


def _is_one_word(one: str, other: str) -> bool:
    """As `max` and `maximum` are, or `numbr` and `number`. A unit's prefix makes another word."""
    shorter, longer = sorted((one, other), key=len)
    is_mistyped = len(shorter) > 4 and (Counter(longer) - Counter(shorter)).total() <= 1
    return (len(shorter) > 2 and longer.startswith(shorter)) or (is_mistyped and one[0] == other[0])


def _words_beside(keys: set[str], text: str) -> dict[str, list[str]]:
    """The words of the comments on each key's line and above it, without links."""
    found: dict[str, list[str]] = {key: [] for key in keys}
    above: list[str] = []
    for line in text.split("\n"):
        setting = _KEY.match(line)
        if setting and setting[1] in keys:
            # A comment that stands further right goes on from the setting above it.
            own = [comment for comment in above if indent(comment) <= indent(line)]
            comment = _LINK.sub("", " ".join([*own, line[setting.end() :]]))
            found[setting[1]] += re.findall(r"[^\W\d_]+|%", comment.lower())
        is_comment = line.lstrip().startswith(("#", ";", "//", "/*", "*"))
        if is_comment and not setting and not _DEFAULT.match(line):
            above.append(line)
        else:
            above = []
    return found
