"""Reading the answers back out of a home's filled-in files.

What the user typed beside an answer is an edit. Taken for part of the answer, it would spread to
other files and vanish with the placeholder, so an answer in doubt is cut short.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File
from mosaic_install.home.unknown import REMARK, may_hold_more
from mosaic_install.home.view import Home
from mosaic_install.release.manifest import Question
from mosaic_install.release.release import Release
from mosaic_install.release.templates import Piece, Slot, filled, keys_in, pieces, templates
from mosaic_install.text.encoding import decode

SLOT_MARK = "\0"
"""A shape is a template's line with this on each side of every placeholder."""
_LONGEST_LINE = 2000
_NEARBY = 200
"""How many lines a placeholder's line is looked for in, to keep the cost linear."""
_PATH = r"(?:~|\$HOME|\$\{HOME\}|[A-Za-z]:)?[/\\].*"


def recover(home: Home, releases: Sequence[Release]) -> tuple[dict[str, str], dict[str, str]]:
    """The answers that the files still show, and `Install.doubted` for them.

    `home` is an answer if they name the home another way.
    """
    sightings: dict[str, dict[tuple[str, str, str], bool]] = defaultdict(dict)
    done = set()
    for release in releases:
        for path in templates(release):
            blob, _, rule, _ = release.files[path]
            if (path, blob) not in done and isinstance(live := home.read(path), File):
                done.add((path, blob))
                for key, value, line in sightings_in(release, path, live.data, home.root):
                    sightings[key][value, path, line] = rule.owner == "user"

    questions = {q.key: q for release in releases for q in release.manifest.questions}
    lasting = _keys_in_use(releases[-1]) if sightings.keys() - {"home"} else set()
    answers, doubted = {}, {}
    for key, seen in sightings.items():
        counts = Counter(value for value, _, _ in seen)
        value = min(counts, key=lambda value: (-counts[value], len(value), value))
        if key == "home":
            if _is_former_home(value, counts, home.root):
                answers[key] = value
        elif key in questions:
            # Nothing rewrites a user's own file, and nobody types the same remark twice.
            safe = counts[value] > 1 or all(seen.values())
            answers[key] = value if safe else _trimmed(value, questions[key], key in lasting)
            if counts[value] == 1 and is_doubtful(answers[key], questions[key]):
                doubted[answers[key]] = key
    return answers, doubted


def is_doubtful(answer: str, question: Question) -> bool:
    """For one that a single line shows. A default, or a program's path, shows where it ends."""
    return may_hold_more(answer) and answer != question.default and not question.detect


def _keys_in_use(release: Release) -> set[str]:
    return {key for path in templates(release) for key in keys_in(release, path)}


def _is_former_home(value: str, counts: Counter[str], root: str) -> bool:
    """Whether most lines agree on another path, as they do once a home has been moved."""
    if root in value or not re.fullmatch(_PATH, value) or 2 * counts[value] <= counts.total():
        return False
    same_name = os.path.basename(value) == os.path.basename(root) and value.split() == [value]
    return counts[value] > 1 or same_name


def _trimmed(value: str, question: Question, lasts: bool) -> str:
    """An answer seen on one line only, without what may have been typed after it.

    Where the new release has no place for it, all but its first word counts as typed.
    """
    if value == question.default:
        return value
    if question.detect:
        program = rf".*?[/\\]{re.escape(question.detect)}(?:\.\w+)?(?![\w/\\-])"
        if found := re.match(f"{re.escape(question.default or SLOT_MARK)}|{program}", value):
            return found[0]
    return re.split(REMARK if lasts and not question.detect else r"\s", value)[0]


def sightings_in(
    release: Release, path: str, live: bytes, root: str
) -> Iterator[tuple[str, str, str]]:
    """Each placeholder's key, with the value in its place and the live line that shows it."""
    parts = pieces(release, path, release.files[path].blob.read())
    text = decode(live) or ""
    slots = [part for part in parts if isinstance(part, Slot)]
    keys = {slot.key for slot in slots}
    if keys == {"home"} and root in text:
        yield from (("home", root, line) for line in text.splitlines() if root in line)
    elif keys:
        template = "".join(
            f"{SLOT_MARK}{index}{SLOT_MARK}" if isinstance(part, Slot) else part
            for index, part in enumerate(parts)
        )
        answer_behind = cache(partial(_answer_behind, release, path, parts))
        for shape, line in aligned(_lines(template), _lines(text)):
            literals, indexes = shape.split(SLOT_MARK)[::2], shape.split(SLOT_MARK)[1::2]
            for n, value in enumerate(values_between(literals, line)):
                slot = slots[int(indexes[n]) // 2]
                answer = answer_behind(slot, literals[n], value, literals[n + 1])
                if answer is not None:
                    yield slot.key, answer, line


def _answer_behind(
    release: Release, path: str, parts: list[Piece], slot: Slot, before: str, value: str, after: str
) -> str | None:
    """The answer that would be written as `value` between these literals, if there is one."""
    if re.fullmatch(r"[\w./-]*", value):
        return value
    from mosaic_install.release.quoting.reading import readings

    others = {part.key: "0" for part in parts if isinstance(part, Slot)}
    for reading in readings(value):
        has_tilde = slot.filter == "tilde" and reading.startswith("~")
        answer = os.path.expanduser(reading.replace("/", os.sep)) if has_tilde else reading
        with suppress(MosaicError):
            text = filled(release, path, parts, others | {slot.key: answer}, refuse=True)
            if before + value + after in text:
                return answer
    return None


def aligned(shapes: list[str], lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each of a template's lines with placeholders, and the live line that it became."""
    from mosaic_install.merge.diff import edits

    unshipped = set(lines).difference(shapes)
    for start, end, live_start, live_end in edits(shapes, lines):
        for offset, shape in enumerate(shapes[start:end]):
            if SLOT_MARK not in shape:
                continue
            literals = shape.split(SLOT_MARK)[::2]
            facing = lines[live_start + offset] if end - start == live_end - live_start else None
            if facing is not None and values_between(literals, facing):
                yield shape, facing
            elif any(map(str.isalnum, "".join(literals))):
                middle = live_start + offset
                nearby = unshipped.intersection(lines[max(0, middle - _NEARBY) : middle + _NEARBY])
                fits = [line for line in nearby if values_between(literals, line)]
                if len(fits) == 1:
                    yield shape, fits[0]


def values_between(literals: list[str], line: str) -> list[str]:
    """What stands between the literals in a line. Empty if the line is not made of them."""
    first, *middle, last = literals
    if not last and line == first.rstrip():  # an empty answer, and the space before it trimmed
        line = first
    if len(line) > _LONGEST_LINE or not (
        line.startswith(first) and line[len(first) :].endswith(last)
    ):
        return []
    rest, values = line[len(first) : len(line) - len(last)], []
    for literal in middle:
        if not literal or literal not in rest:
            return []
        value, _, rest = rest.partition(literal)
        values.append(value)
    return [*values, rest]


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines()]
