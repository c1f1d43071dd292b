"""Merge lines of which one side changed only the spacing, as a formatter does."""

from mosaic_install.merge.diff import kept
from mosaic_install.text.encoding import split_lines


def merge_respaced(base: str, mine: str, new: str) -> str | None:
    """One side's lines in the other's spacing, if either changed nothing else."""
    return _in_spacing_of(base, new, mine) or _in_spacing_of(base, mine, new)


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
