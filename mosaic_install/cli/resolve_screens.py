"""What the walk shows for each kind of open item."""

import re
from collections.abc import Iterator, Set

from mosaic_install.cli.terminal import paint, plain, wrap
from mosaic_install.merge.diff import edits
from mosaic_install.results.report import OpenItem
from mosaic_install.results.resolving import Dispute, Part

_WIDTH = 79
_LABEL = 8
_CHANGED_ELSEWHERE = (
    "The release's change is elsewhere in the file. It may have removed or moved this option, or "
    "changed what your text stands under."
)


def heading(item: OpenItem, number: int, total: int) -> list[str]:
    title = wrap(f"[{number}/{total}] {item.path} ({item.kind})")
    return ["", paint(title, "yellow", bold=True), wrap(item.reason)]


def parts(dispute: Dispute) -> list[list[str]]:
    """A screen for each conflict, difference or block, and none for a single question."""
    screens = []
    for number, part in enumerate(dispute.parts, 1):
        if part.new is None:
            noun = "Rewording" if dispute.form == "reworded" else "Block"
            body = _pane("yours", part.mine, "green")
        else:
            noun = "Difference" if part.base is None else "Conflict"
            body = _sides(dispute, part)
        place = f"at line {part.line}" if part.heading is None else f'under "{part.heading}"'
        title = f"{noun} {number} of {len(dispute.parts)}, {place}"
        screens.append([paint(wrap(title), bold=True), *body])
    return screens


def part_choices(dispute: Dispute) -> dict[str, str]:
    """The key for the user's side comes first."""
    if dispute.form in ("lift", "reworded"):
        return {"k": "keep", "d": "drop"}
    return {"m": "parked", "n": "current"} if dispute.form == "swap" else {"m": "yours", "n": "new"}


def whole_file_choices(dispute: Dispute) -> dict[str, str]:
    match dispute.form:
        case "retry":
            return {"r": "try again"}
        case "rename" if dispute.mine is None:
            return {"r": "the name is free now: move the file"}
        case "rename":
            return {"m": "keep both as they are", "n": "park yours, and move the other in"}
        case "clash":
            return {"m": "keep the one in place", "n": "take the other framework's"}
        case "leftover" | "retired":
            return {"k": "keep it as your own", "d": "delete it"}
        case "reworded":
            return {"k": "keep your wording"}
        case "lift":
            return {"k": "keep its headings", "d": "discard it: the release ships all its rules"}
        case "swap":
            return {"k": "put this copy back", "d": "discard it"}
    if dispute.mine is None:
        return {"m": "leave it deleted", "n": "take the release's file"}
    if dispute.merges_cleanly:
        return {"a": "nothing conflicts any more: accept the merge"}
    return {"m": "keep your file", "n": "take the release's file"}


def _sides(dispute: Dispute, part: Part) -> list[str]:
    """Each side is marked against the base or, where there is none, against the other side."""
    base, mine, new = part.base, part.mine, part.new or ""
    screen = _pane("", part.above.strip("\n"), None) if part.above.strip() else []
    if base is not None:
        screen += _pane("base", base, "blue")
    ours, theirs = part_choices(dispute).values()
    screen += _pane(ours, mine, "green", new if base is None else base)
    screen += _pane(theirs, new, "magenta", mine if base is None else base)
    if part.new_heading is not None:
        return [*screen, wrap(f'Your side would go under another heading: "{part.new_heading}".')]
    return [*screen, wrap(_CHANGED_ELSEWHERE)] if new == base else screen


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
