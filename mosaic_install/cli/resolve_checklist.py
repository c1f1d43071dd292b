"""What the walk shows of a checklist, one group at a time, and the numbers typed in answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from mosaic_install.cli.terminal import count, paint, plain, wrap
from mosaic_install.results.resolving import ChecklistLine

_MOST_SHOWN = 60
"""A group with more rules than this is shown by its sections alone."""
_HEAD = 3
"""So many lines of a file are shown, to tell it by."""

Lines = Sequence[ChecklistLine]


def by_group(lines: Lines) -> list[list[ChecklistLine]]:
    found: list[list[ChecklistLine]] = []
    for line in lines:
        if line.kind == "group":
            found.append([])
        found[-1].append(line)
    return found


def unseen(group: Lines) -> str | None:
    """Names the text that a group's screen leaves out, if any."""
    rules = sum(line.kind == "rule" for line in group) if _is_folded(group) else 0
    files = sum(line.kind == "file" and len(_body(line)) > _HEAD for line in group)
    amounts = [count(n, noun) for n, noun in ((rules, "rule"), (files, "file")) if n]
    return " and ".join(amounts) or None


def screen(group: Lines, position: int, total: int) -> Iterator[str]:
    head, is_folded = group[0], _is_folded(group)
    yield paint(wrap(f"Group {position} of {total}: {head.label}"), bold=True)
    yield wrap(head.text)
    rules_in = Counter(line.number.rpartition(".")[0] for line in group if line.kind == "rule")
    for line in group[1:]:
        if line.kind == "section" and is_folded:
            rules = rules_in[line.number]
            yield _row(line, f"{line.label} ({count(rules, 'rule')})" if rules else line.label)
        elif line.kind == "file":
            body = _body(line)
            more = [f"... and {count(len(body) - _HEAD, 'line')} more"] if body[_HEAD:] else []
            yield from (wrap(each, 10) for each in (*body[:_HEAD], *more))
        elif line.kind != "rule" or not is_folded:
            yield from _in_full(line)


def viewed(group: Lines, numbers: Sequence[str]) -> Iterator[str]:
    """All the text under some numbers."""
    for line in (line for number in numbers for line in _under(group, number)):
        yield from _in_full(line)
        if line.kind in ("file", "leftover"):
            yield from (f"          | {plain(each)}" for each in line.text.splitlines())


def numbers_in(typed: str, group: Lines) -> list[str] | None:
    """The lines that text such as `1 3.2 5-7` names, or None if it is anything else."""
    order = [_short(line) for line in group[1:]]
    found: list[str] = []
    for word in re.findall(r"[^\s,]+", typed):
        first, dash, last = word.partition("-")
        last = last if dash else first
        if first not in order or last not in order or first.count(".") != last.count("."):
            return None
        span = order[order.index(first) : order.index(last) + 1]
        if not span:
            return None
        found += (f"{group[0].number}.{n}" for n in span if n.count(".") == first.count("."))
    return found or None


def _is_folded(group: Lines) -> bool:
    return sum(line.kind == "rule" for line in group) > _MOST_SHOWN


def _under(group: Lines, number: str) -> Iterator[ChecklistLine]:
    return (line for line in group if f"{line.number}.".startswith(f"{number}."))


def _body(line: ChecklistLine) -> list[str]:
    return [each for each in line.text.splitlines() if each.strip()]


def _in_full(line: ChecklistLine) -> Iterator[str]:
    first, *rest = line.label.split("\n")
    yield from (_row(line, first), *(wrap(more, 10) for more in rest))
    if line.beside:
        yield paint(wrap(f"compare {line.beside}", 12), "blue")
    if line.callers:
        yield paint(wrap(f"mentioned in {', '.join(line.callers)}", 12), "yellow")


def _row(line: ChecklistLine, text: str) -> str:
    margin = 6 if line.kind == "section" else 10
    number = paint(_short(line).rjust(margin - 2), "cyan")
    return f"{number}  {wrap(text, margin)[margin:]}"


def _short(line: ChecklistLine) -> str:
    """A line's number within its group."""
    return line.number.partition(".")[2]
