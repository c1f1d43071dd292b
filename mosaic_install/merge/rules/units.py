"""A bare number means what the comment beside it says, so that comment must keep its unit."""

import re

_NUMBER_SETTING = re.compile(r"""\s*"?([\w.-]++)"?\s*+[:=]?\s*+"?\d[\d._]*+[",;\s]*(?:[#;/].*)?""")
_KEY = re.compile(r"""[\s#;/]*+"?([\w.-]++)"?\s*+[:=]?\s*+"?-?\d""")
_UNITS = {
    "ns": "ns nanosecond",
    "us": "µs usec microsecond",
    "ms": "ms msec millisecond millis",
    "s": "sec second",
    "min": "minute mins",
    "h": "hour",
    "d": "day",
    "week": "week",
    "byte": "byte",
    "bit": "bit",
    "kb": "kb kib kilobyte kbyte",
    "mb": "mb mib megabyte mbyte",
    "gb": "gb gib gigabyte",
    "%": "percent percentage",
    "fraction": "fraction ratio",
    "token": "token",
    "character": "character char",
    "line": "line",
    "word": "word",
}
_UNIT_OF = {word: unit for unit, words in _UNITS.items() for word in words.split()}


def changed_units(base: str, mine: str, result: str) -> set[str]:
    """The keys that the user gave a number, and whose comment in `result` has another unit."""
    own_lines = set(mine.split("\n")).difference(base.split("\n"))
    keys = {match[1] for line in own_lines if (match := _NUMBER_SETTING.fullmatch(line))}
    if not keys:
        return set()
    before, after = _units_beside(keys, mine), _units_beside(keys, result)
    return {key for key in keys if before[key] - after[key] and after[key] - before[key]}


def _units_beside(keys: set[str], text: str) -> dict[str, set[str]]:
    """The units that each key's line and the comment above it name."""
    found: dict[str, set[str]] = {key: set() for key in keys}
    above: list[str] = []
    for line in text.split("\n"):
        setting = _KEY.match(line)
        if setting and setting[1] in keys:
            words = re.findall(r"[^\W\d_]+", " ".join([*above, line[setting.end() :]]).lower())
            units = (_UNIT_OF.get(word) or _UNIT_OF.get(word.removesuffix("s")) for word in words)
            found[setting[1]].update(filter(None, units))
        if not setting and line.lstrip().startswith(("#", ";", "//")):
            above.append(line)
        else:
            above = []
    return found
