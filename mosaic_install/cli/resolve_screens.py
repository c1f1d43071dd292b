"""What the walk shows for each kind of open item."""

import re
from collections.abc import Iterator, Set

from mosaic_install.cli.terminal import paint, plain, wrap
from mosaic_install.home.items import OpenItem
from mosaic_install.merge.diff import edits
from mosaic_install.merge.three_way import Conflict
from mosaic_install.plan.lifting.overrides import confirm_reworded
from mosaic_install.plan.resolving.cases import Case, Passage, differences, passages
from mosaic_install.text.encoding import decode

_WIDTH = 79
_LABEL = 8
_CONTEXT = 2


def heading(item: OpenItem, number: int, total: int) -> list[str]:
    title = wrap(f"[{number}/{total}] {item.path} ({item.kind})")
    return ["", paint(title, "yellow", bold=True), wrap(item.reason)]


def parts(case: Case) -> list[list[str]]:
    """A screen for each conflict, difference or block. None, if the file is a single question."""
    merged = differences(case)
    if merged and merged.pieces and merged.conflicts:
        noun, lines = "Conflict" if case.form == "merge" else "Difference", _lines(case.mine)
        titled = [(f"at line {c.line}", _sides(case, c, lines)) for c in merged.conflicts]
    else:
        noun = "Rewording" if case.form == "reworded" else "Block"
        titled = [(_place(p), _pane("yours", p.text, "green")) for p in passages(case)]
    return [
        [paint(wrap(f"{noun} {number} of {len(titled)}, {place}"), bold=True), *body]
        for number, (place, body) in enumerate(titled, 1)
    ]


def part_choices(case: Case) -> dict[str, str]:
    """The key for the user's side comes first."""
    if case.form in ("lift", "reworded"):
        return {"k": "keep", "d": "drop"}
    return {"m": "parked", "n": "current"} if case.form == "swap" else {"m": "yours", "n": "new"}


def whole_file_choices(case: Case) -> dict[str, str]:
    merged = differences(case)
    match case.form:
        case "retry":
            return {"r": "try again"}
        case "rename" if case.mine is None:
            return {"r": "the name is free now: move the file"}
        case "rename":
            return {"m": "keep both as they are", "n": "park yours, and move the other in"}
        case "leftover":
            return {"k": "keep it as your own", "d": "delete it"}
        case "reworded":
            return {"k": "keep your wording"}
        case "lift":
            return {"k": "keep its headings", "d": "discard it: the release ships all its rules"}
        case "swap":
            return {"k": "put this copy back", "d": "discard it"}
    if case.mine is None:
        return {"m": "leave it deleted", "n": "take the release's file"}
    if merged and merged.data is not None:
        return {"a": "nothing conflicts any more: accept the merge"}
    return {"m": "keep your file", "n": "take the release's file"}


def _sides(case: Case, conflict: Conflict, lines: list[str]) -> list[str]:
    base, mine, new = conflict.base, conflict.mine, conflict.new
    above = lines[max(0, conflict.line - 1 - _CONTEXT) : conflict.line - 1]
    screen = _pane("", "\n".join(above).strip("\n"), None) if "".join(above).strip() else []
    if case.form == "merge":
        screen += _pane("base", base, "blue")
    ours, theirs = part_choices(case).values()
    screen += _pane(ours, mine, "green", base if case.form == "merge" else new)
    return screen + _pane(theirs, new, "magenta", base if case.form == "merge" else mine)


def _place(passage: Passage) -> str:
    block = passage.block
    titles = (*block.headings, block.title) if block.level else block.headings
    return f'under "{confirm_reworded(titles[-1])}"' if titles else f"at line {block.start + 1}"


def _pane(label: str, text: str, colour: str | None, other: str | None = None) -> list[str]:
    """A text beside its label, with the words that `other` lacks picked out."""
    words = _words(text.removesuffix("\n")) if text else ["(nothing)"]
    changed: set[int] = set()
    if other is not None and text:
        for edit in edits(_words(other.removesuffix("\n")), words):
            changed.update(range(edit.new_start, edit.new_end))
    return [
        paint(f"{'' if number else label:>{_LABEL}} {bar}", colour) + f" {row}".rstrip()
        for number, (bar, row) in enumerate(_rows(words, changed, colour))
    ]


def _words(text: str) -> list[str]:
    """Words, spaces and line ends, safe to print, and each short enough for a row."""
    safe = "\n".join(plain(line.expandtabs(4)) for line in text.split("\n"))
    return re.findall(r"\n| {1,40}|[^ \n]{1,60}", safe)


def _rows(words: list[str], changed: Set[int], colour: str | None) -> Iterator[tuple[str, str]]:
    """Each row with its bar: `|` starts a line of the file, and `:` goes on with one."""
    bar, row, room = "|", "", _WIDTH - _LABEL - 3
    used = 0
    for index, word in enumerate(words):
        if word == "\n" or used + len(word) > room:
            yield bar, row
            bar, row, used = "|" if word == "\n" else ":", "", 0
            if word.isspace():
                continue
        row += paint(word, colour, bold=True) if index in changed and word.strip() else word
        used += len(word)
    yield bar, row


def _lines(data: bytes | None) -> list[str]:
    return (decode(data or b"") or "").split("\n")
