"""Merge lines of which one side changed only the spacing, as a formatter does."""

import re

from mosaic_install.merge.check.balance import is_closing
from mosaic_install.merge.diff import edits, kept
from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.moves import is_rewording, line_by_line, unique_places
from mosaic_install.merge.pieces import joined
from mosaic_install.text.encoding import split_lines


def merge_respaced(base: str, mine: str, new: str) -> str | None:
    """One side's lines in the other's spacing, if either changed nothing else."""
    return _in_spacing_of(base, new, mine) or _in_spacing_of(base, mine, new)


def merge_reindented(base: str, mine: str, new: str) -> str | None:
    """The merge by lines, once each edit has followed a block that the other side indented."""
    old, ours = _edited_at_any_depth(base, mine, new)
    old, theirs = _edited_at_any_depth(old, new, ours)
    return joined(merge_lines(old, ours, theirs)) if old != base else None


def _edited_at_any_depth(base: str, indenter: str, editor: str) -> tuple[str, str]:
    """The base and the indenter's text, with the editor's rewordings of single lines in both."""
    old, shifted, edited = map(split_lines, (base, indenter, editor))
    old_with_edits, shifted_with_edits = old.copy(), shifted.copy()
    was, now, still = (
        unique_places([line.strip() for line in side]) for side in (old, shifted, edited)
    )
    for start, end, new_start, new_end in line_by_line(edits(old, edited)):
        if not end - start == new_end - new_start == 1:
            continue
        before, after, bare = old[start], edited[new_start], old[start].strip()
        if bare not in was or bare not in now or bare in still or after.strip() in now:
            continue
        at = now[bare]
        margin = margin_of(shifted[at])
        is_shifted = margin != margin_of(before) == margin_of(after)
        around = _surroundings(old, start)
        has_landmark = any(line in was and line in now and _is_telling(line) for line, _ in around)
        has_its_place = has_landmark and around == _surroundings(shifted, at)
        if is_shifted and has_its_place and is_rewording(before, after):
            old_with_edits[start], shifted_with_edits[at] = after, margin + after.lstrip(" \t")
    return "".join(old_with_edits), "".join(shifted_with_edits)


def _is_telling(line: str) -> bool:
    """Whether a line says which block this is. `else`, `do` and `end if` fit any."""
    return len(re.findall(r"\w+", line)) > 1 and not is_closing(line)


def _surroundings(lines: list[str], index: int) -> list[tuple[str, int]]:
    """The nearest line above and below, each with how much deeper it lies. Empty at either end."""
    found = []
    for way in (range(index - 1, -1, -1), range(index + 1, len(lines))):
        line = next((lines[n] for n in way if lines[n].strip()), None)
        if line is None:
            return []
        found.append((line.strip(), len(margin_of(line)) - len(margin_of(lines[index]))))
    return found


def _in_spacing_of(base: str, formatted: str, edited: str) -> str | None:
    old, tidy, lines = map(split_lines, (base, formatted, edited))
    if len(old) != len(tidy) or list(map(_unspaced, old)) != list(map(_unspaced, tidy)):
        return None
    margins = new_margins(old, tidy)
    if margins is None:
        return None
    origins = kept(lines, old)
    result = []
    for index, line in enumerate(lines):
        if index in origins:
            result.append(tidy[origins[index]])
        elif not line.strip():
            result.append(line)
        elif margin_of(line) in margins:
            result.append(margins[margin_of(line)] + line.lstrip(" \t"))
        else:
            return None
    return "".join(result)


def new_margins(old: list[str], tidy: list[str]) -> dict[str, str] | None:
    """What each indentation became. None if a line changed its depth, which can be its meaning."""
    pairs = {(margin_of(a), margin_of(b)) for a, b in zip(old, tidy, strict=True) if a.strip()}
    ordered = sorted(pairs, key=lambda pair: len(pair[0].expandtabs()))
    widths = [len(margin.expandtabs()) for _, margin in ordered]
    margins = dict(ordered)
    return margins if len(margins) == len(pairs) and widths == sorted(set(widths)) else None


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unspaced(line: str) -> list[str]:
    """A line's words. Between quotes, spaces are part of the text."""
    return [line.strip()] if '"' in line or "'" in line else line.split()
