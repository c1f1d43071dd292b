"""An installer's output with this machine's facts blanked out, and filled in again from a file."""

import os
import re
from collections.abc import Callable, Iterable, Sequence

from mosaic_install.home.unknown import REMARK, unknown_answer
from mosaic_install.release.filled import SLOT_MARK, aligned, values_between
from mosaic_install.text.encoding import decode, encode_verbatim, verbatim

Span = tuple[int, int]

_BLANK = re.compile(r"mosaic_blank_(home|user|value)_")
_PATH_END = r"(?![\w-])"


def blanked(
    data: bytes, root: str, varying: Sequence[str], private: Callable[[str], Iterable[Span]]
) -> bytes | None:
    """None if it cannot be done.

    `varying` has the patterns of what differs from run to run. `private` finds what came from
    the command and stays on this machine.
    """
    places = {"home": root, "user": os.path.expanduser("~").rstrip(os.sep)}
    facts = {
        spelling: name
        for name, place in places.items()
        if place
        for path in (place, os.path.realpath(place))
        for spelling in (path, path.replace("\\", "\\\\"), path.replace(os.sep, "/"))
    }
    text = verbatim(data)
    if text is None:
        has_fact = any(os.fsencode(fact) in data for fact in facts)
        return None if has_fact or any(private(data.decode(errors="replace"))) else data
    varied = (found.span(1) for each in varying for found in re.finditer(each, text))
    spans = sorted({*varied, *private(text)})
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        pieces += (text[done:start], "mosaic_blank_value_") if start >= done else ()
        done = max(done, end)
    text = "".join(pieces) + text[done:]
    for fact, name in facts.items():
        if fact in text:
            text = re.sub(re.escape(fact) + _PATH_END, f"mosaic_blank_{name}_", text)
    return encode_verbatim(text, data)


def with_blanks_filled(template: bytes, live: bytes, root: str) -> bytes:
    """Each line takes the values that the live file has there, or else this machine's."""
    text = verbatim(template)
    if not (text and _BLANK.search(text)):
        return template
    own = {"home": root, "user": os.path.expanduser("~"), "value": unknown_answer("", "word")}
    lines = text.splitlines(keepends=True)
    shapes = _shapes(text)
    shown: dict[str, list[str]] = {}
    for shape, line in aligned(shapes, _lines(live)):
        if not any(re.search(REMARK, value) for value in _values(shape, line)):
            shown.setdefault(shape, []).append(line)

    def filled(line: str, shape: str) -> str:
        if shown.get(shape):
            return shown[shape].pop(0) + line[len(line.rstrip()) :]
        return _BLANK.sub(lambda blank: own[blank[1]], line)

    return encode_verbatim("".join(map(filled, lines, shapes)), template)


def with_words_of(model: bytes, command: str, filled: bytes, template: bytes) -> bytes:
    """`filled`, with the model's line wherever that has a word of the command for a blank."""
    text, shapes = verbatim(filled) or "", _shapes(verbatim(template) or "")
    lines, known, offered = text.splitlines(keepends=True), set(_lines(filled)), _lines(model)
    if len(lines) != len(shapes):
        return filled
    spare: dict[str, list[str]] = {}
    for shape, line in aligned(shapes, offered):
        if line not in known and any(value and value in command for value in _values(shape, line)):
            spare.setdefault(shape, []).append(line)
    confirmed = set(offered)
    for n, (line, shape) in enumerate(zip(lines, shapes, strict=True)):
        if spare.get(shape) and line.rstrip() not in confirmed:
            lines[n] = spare[shape].pop(0) + line[len(line.rstrip()) :]
    return encode_verbatim("".join(lines), filled) if spare else filled


def _shapes(template: str) -> list[str]:
    slot = rf"{SLOT_MARK}\1{SLOT_MARK}"
    return [_BLANK.sub(slot, line.rstrip()) for line in template.splitlines()]


def _lines(data: bytes) -> list[str]:
    return [line.rstrip() for line in (decode(data) or "").splitlines()]


def _values(shape: str, line: str) -> list[str]:
    return values_between(shape.split(SLOT_MARK)[::2], line)
