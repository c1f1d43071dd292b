"""Text that differs from one run of an installer to the next, such as a timestamp or an id.

Each such place is known by a pattern: the words before it, and the kind of value that it holds. A
release takes the value that the home already has there. So the value is never the user's edit, and
never the release's change.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from mosaic_install.merge.diff import edits
from mosaic_install.sources.installer.clock import STAMP

_WORD = "[0-9A-Za-z]"
_HEX = "[0-9A-Fa-f]+"
_TOKEN = re.compile(rf"(?:{STAMP})(?!{_WORD})|{_WORD}+|\s+|.")
_CODE = r"[\w+/=-]+"
_CODE_TOKEN = re.compile(rf"{_CODE}|\s+|.")
_MOST_TOKENS = 40
"""How far back along its line a place's pattern may reach."""
_MOST_PATTERNS = 200
"""In one file. Each is looked for in the whole text, so this keeps the cost linear."""

Line = list[tuple[str, str | None]]
"""Its tokens, each with the pattern of its kind if it varies."""


def differing(one: str, other: str) -> list[str]:
    """The patterns of the places where two runs wrote one file differently."""
    lines, others = one.split("\n"), other.split("\n")
    marked: dict[int, Line] = {}
    for start, end, other_start, other_end in edits(lines, others):
        if end - start == other_end - other_start:
            pairs = zip(range(start, end), others[other_start:other_end], strict=True)
            marked |= {n: _compared(lines[n], line) for n, line in pairs}
    elsewhere = set(others)  # a line that has only changed places holds no new value
    return _patterns(one, {n: line for n, line in marked.items() if lines[n] not in elsewhere})


def stamped(text: str, made: re.Pattern[str], is_shipped: Callable[[str], bool]) -> list[str]:
    """The patterns of the places that hold the time of the run.

    A line that the source itself holds is no stamp: a release may be dated today.
    """
    marked: dict[int, Line] = {}
    for n, line in enumerate(text.split("\n")):
        if any(map(made.search, re.findall(STAMP, line))) and not is_shipped(line.strip()):
            marked[n] = [
                (token, STAMP if re.fullmatch(STAMP, token) and made.search(token) else None)
                for token in _TOKEN.findall(line)
            ]
    return _patterns(text, marked)


def with_values_of(live: str, text: str, patterns: Iterable[str]) -> str:
    """A release's text with the live file's value at each place that both have."""
    for pattern in patterns:
        places, values = list(re.finditer(pattern, text)), re.findall(pattern, live)
        if len(places) == len(values):
            pieces: list[str] = []
            done = 0
            for place, value in zip(places, values, strict=True):
                pieces += (text[done : place.start(1)], value)
                done = place.end(1)
            text = "".join(pieces) + text[done:]
    return text


def _compared(line: str, other: str) -> Line:
    """A random code with punctuation in it splits differently each time, so it is taken whole."""
    for tokens in (_TOKEN, _CODE_TOKEN):
        ours, theirs = tokens.findall(line), tokens.findall(other)
        if len(ours) == len(theirs):
            kinds = (STAMP, _HEX, f"{_WORD}+") if tokens is _TOKEN else (_CODE,)
            compared = [(a, _kind(a, b, kinds)) for a, b in zip(ours, theirs, strict=True)]
            if all(kind or a == b for (a, kind), b in zip(compared, theirs, strict=True)):
                return compared
    return []


def _kind(one: str, other: str, kinds: Sequence[str]) -> str | None:
    fitting = (kind for kind in kinds if re.fullmatch(kind, one) and re.fullmatch(kind, other))
    return None if one == other else next(fitting, None)


def _patterns(text: str, marked: dict[int, Line]) -> list[str]:
    """For each varying token, the shortest pattern that finds none but varying ones."""
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    places: dict[int, tuple[Line, int]] = {}
    for n, line in marked.items():
        start = line_starts[n]
        for index, (token, kind) in enumerate(line):
            if kind:
                places[start] = line, index
            start += len(token)
    patterns: list[str] = []
    covered: set[int] = set()
    tried = 0
    for start, (line, index) in places.items():
        if start in covered or tried == _MOST_PATTERNS:
            continue
        tried += 1
        for pattern in _candidates(line, index):
            found = {match.start(1) for match in re.finditer(pattern, text)}
            if start in found and found <= places.keys():
                patterns.append(pattern)
                covered |= found
                break
    return patterns


def _candidates(line: Line, index: int) -> Iterator[str]:
    """Patterns for one token, reaching back a word at a time, and at last to the line's start."""
    pattern = f"({line[index][1]})(?!{_WORD})"
    for token, kind in reversed(line[max(0, index - _MOST_TOKENS) : index]):
        pattern = (f"(?:{kind})" if kind else re.escape(token)) + pattern
        if not kind and token.isalnum():
            yield f"(?<!{_WORD}){pattern}"
    yield f"(?m)^{pattern}"
    if all(not token.strip() for token, _ in line[index + 1 :]):
        yield rf"(?m)^{pattern}(?=\s*?$)"
