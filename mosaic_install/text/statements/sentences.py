"""Cut a paragraph into sentences, and take from each what a formatter may change."""

import re
from itertools import pairwise
from typing import NamedTuple

from mosaic_install.text.markdown import MARKER

# In a code span or after a backslash, a mark is plain text. It is swapped for one of Unicode's
# noncharacters while the marks around it are read.
_MARKS = "*_~.,;:!?<>`\\"
_STAND_INS = "".join(chr(0xFDD0 + index) for index in range(len(_MARKS)))
_HIDE = str.maketrans(_MARKS, _STAND_INS)
_SHOW = str.maketrans(_STAND_INS, _MARKS, "。，；：！？")  # and drop the wide punctuation
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")

_LITERAL = re.compile(r"\\([!-/:-@\[-`{-~])|(?<!`)(`{1,3}+)(?!`)(.{1,500}?)(?<!`)\2(?!`)", re.S)
_EMPHASIS = re.compile(
    r"(?=[*_])(?<![\w/])(\*\*|__|\*|_)(?=[^\s/])(?!\.\w)((?>(?!\1).){1,1000}+)(?<=[^\s/])\1(?![^\W_])",
    re.S,
)
# Not the stops of `e.g.`, `Dr.` and `max. 5`.
_STOP = re.compile(
    r"(?=[.!?。！？])(?:(?<=[^\s.!?])(?<!\b\w\.\w)(?<!\b[A-Z][a-z])[.!?]++[\"')\]~]*+(\s++)(?!\d)|[。！？]++(\s*+))"
)
# A pattern that starts with the marks that it seeks, and then looks behind, is much quicker.
_PUNCTUATION = re.compile(r"[.,;:!?](?<=[^\s.,;:!?].)[.,;:!?]*+(?=[\"')\]~]*+(?:\s|$))")
_CHECKBOX = re.compile(r"\[[ xX]\](?=\s)")
_SWITCH = re.compile(r"~~|<!--|-->|</?(?:del|s)>")
_MARKER = re.compile(MARKER)
_FIELD = re.compile(r"[^\s:=][^:=]{0,40}(?::(?:\s|$)|=)")
# A tag, a directive, an import or a link that has a line to itself.
_STANDS_ALONE = re.compile(
    r"</?[A-Za-z!].*>$|\{[{%].*\}$|:::|!!! |@\S+$|\[[^\]]+\]:|\[!\w+\]$|\[?!\[.*\)$"
)
_SHORT_LINE = 40


class Sentence(NamedTuple):
    text: str
    introduces: bool  # it ends in a colon


def sentences(paragraph: str) -> list[Sentence]:
    """The sentences. Each bears the checkbox, strike-through or comment that covers it."""
    text = _unmarked(paragraph)
    box = _CHECKBOX.match(text)
    lead = [box[0].lower()] if box else []
    found = []
    covering: list[str] = []
    for run in _up_to_stops(text[box.end() :] if box else text):
        for part in _apart(run):
            if words := _words(part):
                found.append(Sentence(" ".join([*lead, *covering, words]), part[-1] in ":："))
            covering = _covering(covering, part)
    return found


def plain(text: str) -> str:
    """A title or a cell, in the form of a sentence's text."""
    return _words(_unmarked(text))


def _unmarked(text: str) -> str:
    """The text without backticks, escapes and emphasis."""
    if not text.isascii():
        text = text.translate(_STRAIGHT_QUOTES)
    if "`" in text or "\\" in text:
        text = _LITERAL.sub(_literal, text)
    for _ in range(3):  # emphasis can nest
        if "*" not in text and "_" not in text:
            break
        text, found = _EMPHASIS.subn(r"\2", text)
        if not found:
            break
    return text


def _literal(found: re.Match[str]) -> str:
    return " ".join((found[1] or found[3]).split()).translate(_HIDE)


def _words(text: str) -> str:
    bare = _PUNCTUATION.sub("", text)
    return " ".join((bare if bare.isascii() else bare.translate(_SHOW)).split())


def _up_to_stops(text: str) -> list[str]:
    """The text cut after each full stop. One before a small letter marks an abbreviation."""
    ends = [
        stop.end()
        for stop in _STOP.finditer(text)
        if stop[1] is None or "\n" in stop[1] or not text[stop.end() : stop.end() + 1].islower()
    ]
    runs = (text[start:end].strip() for start, end in pairwise([0, *ends, len(text)]))
    return [run for run in runs if run]


def _apart(run: str) -> list[str]:
    """A run cut at each line break that is meant, and is not the wrapping of a sentence."""
    if "\n" not in run:
        return [run]
    lines = [line.strip() for line in run.split("\n")]
    is_a_list = run[-1] not in ".!?:" and (
        max(map(len, lines)) < _SHORT_LINE
        or (len(lines) > 2 and not any(line[:1].islower() for line in lines))
    )
    parts = [[lines[0]]]
    for above, line in pairwise(lines):
        if marker := _MARKER.match(line):
            parts.append([line[marker.end() :]])
        elif is_a_list or _starts_afresh(parts[-1][0], above, line):
            parts.append([line])
        else:
            parts[-1].append(line)
    return [text for part in parts if (text := " ".join(part).strip())]


def _starts_afresh(first: str, above: str, line: str) -> bool:
    """Whether `line` is no part of the sentence that runs from the line `first` to `above`."""
    if _STANDS_ALONE.match(above) or _STANDS_ALONE.match(line):
        return True
    if _FIELD.match(first) and _FIELD.match(line) and (first is above or line[:1].isupper()):
        return True
    return first is above and len(above) < _SHORT_LINE and above[-1:] != "," and line[:1].isupper()


def _covering(before: list[str], text: str) -> list[str]:
    """The strike-through and comment that are still open after a text."""
    marks = set(before)
    for switch in _SWITCH.findall(text):
        if switch == "~~":
            marks ^= {switch}
        elif switch == "-->":
            marks.discard("<!--")
        elif switch.startswith("</"):
            marks.discard(switch.replace("/", ""))
        else:
            marks.add(switch)
    return sorted(marks)
