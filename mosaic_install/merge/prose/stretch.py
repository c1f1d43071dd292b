"""Merge a stretch in which one side, or both, added or removed whole units."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mosaic_install.merge.prose import additions
from mosaic_install.merge.prose.additions import Added, Around
from mosaic_install.merge.prose.units import Unit, unpunctuated, words

BASE, MINE, NEW = range(3)
_NEARBY = 5  # units


class Version(NamedTuple):
    units: list[Unit]
    places: dict[int, int]  # of the base's units in this one
    keys: frozenset[str] = frozenset()  # of its units


class _Run(NamedTuple):
    """Units added in a row, in place of `base[start:end]`."""

    start: int
    end: int
    side: int | None  # None when both sides added here
    added: list[Added]


def merge_stretch(versions: list[Version], spans: list[range]) -> list[Added] | None:
    """What the sides added, in order, or None if they conflict. Every base unit here goes."""
    base = versions[BASE].units
    for units, places, _ in versions[MINE:]:
        if not all(_adds_nothing(base[i], units[places[i]]) for i in spans[BASE] if i in places):
            return None  # one side changed what the other removed
    around = _around(base, spans[BASE])
    runs: list[_Run] = []
    both = [*_runs(versions, MINE, spans), *_runs(versions, NEW, spans)]
    for run in sorted(both, key=lambda run: run[:2]):
        last = runs[-1] if runs else None
        if last and (run.start < last.end or run[:2] == last[:2]):
            mine, new = (last, run) if run.side == NEW else (run, last)
            added = additions.combined(
                mine.added, new.added, around, replacing=run.start < last.end
            )
            if added is None or last.side is None:
                return None
            if len(added) == len(mine.added) + len(new.added) and not all(
                _fits(versions, spans[BASE], alone, None) for alone in (mine, new)
            ):
                return None
            runs[-1] = _Run(last.start, max(last.end, run.end), None, added)
        else:
            runs.append(run)
    for above, run in zip([None, *runs], runs, strict=False):
        if run.side and not _fits(versions, spans[BASE], run, above):
            return None
    return [_bulleted(added, versions, spans[BASE]) for run in runs for added in run.added]


def _around(base: list[Unit], span: range) -> Around:
    above, below = (
        base[max(0, span.start - _NEARBY) : span.start],
        base[span.stop : span.stop + _NEARBY],
    )
    return Around(above[-1] if above else None, below[0] if below else None, above + below)


def _bulleted(added: Added, versions: list[Version], span: range) -> Added:
    """An item takes the bullet that the other side gave its neighbours, or it starts a new list."""
    unit = added.unit
    units, places, _ = versions[NEW if MINE in added.places else MINE]
    for i in (span.start - 1, span.stop):
        if unit.role == "item" and i in places:
            was, now = _bullet(versions[BASE].units[i]), _bullet(units[places[i]])
            if was and now and was == _bullet(unit):
                return added._replace(unit=unit._replace(text=unit.text.replace(was, now, 1)))
    return added


def _bullet(unit: Unit) -> str:
    return unit.text.lstrip()[0] if unit.key.lstrip().startswith("- ") else ""


def _adds_nothing(base: Unit, unit: Unit) -> bool:
    """Whether a unit is as it was, or for code, has only lost lines."""
    if unit.role != "code":
        return unpunctuated(unit).lstrip() == unpunctuated(base).lstrip()
    # Each search uses up the iterator as far as its match, so the order counts too.
    remaining = map(str.strip, base.key.split("\n"))
    return all(line.strip() in remaining for line in unit.key.split("\n"))


def _runs(versions: list[Version], side: int, spans: list[range]) -> Iterator[_Run]:
    units, places, _ = versions[side]
    kept = [(i, places[i]) for i in spans[BASE] if i in places]
    above = spans[BASE].start - 1, spans[side].start - 1
    below = spans[BASE].stop, spans[side].stop
    for (i, j), (next_i, next_j) in pairwise([above, *kept, below]):
        if added := [Added(units[place], {side: place}) for place in range(j + 1, next_j)]:
            yield _Run(i + 1, next_i, side, added)


def _may_restate(run: list[Added], removed: list[Unit]) -> bool:
    """Whether a run has text of the same kind as a removed unit, or a third of its words."""
    if not removed:
        return False
    roles = {added.unit.role for added in run}
    said = frozenset().union(*(words(added.unit) for added in run))
    return any(
        unit.role in roles or 3 * len(words(unit) & said) >= len(words(unit)) for unit in removed
    )


def _fits(versions: list[Version], span: range, run: _Run, above: _Run | None) -> bool:
    """Whether one side's run still means the same among the other side's changes."""
    base, first = versions[BASE].units, run.added[0].unit
    units, places, keys = versions[NEW if run.side == MINE else MINE]
    if _may_restate(run.added, [base[i] for i in range(run.start, run.end) if i not in places]):
        return False  # it replaces what the other side removed
    amid = span.start < run.start == run.end < span.stop
    if amid and run.start - 1 not in places and run.start not in places:
        return False  # it stands amid what the other side removed
    beside = (i for i in (run.start - 1, run.end) if i in span and i not in places)
    if first.key.lstrip()[:1].isdigit() and any(base[i].key in keys for i in beside):
        return False  # a step beside one that the other side moved has no certain place
    preceding = [base[i] for i in range(span.start, run.start) if i not in places]
    if above and above.side != run.side:
        if not additions.stand_together(above.added, run.added, _around(base, span)):
            return False
        preceding += [added.unit for added in above.added]
    if any(unit.depth < first.depth for unit in preceding):
        return False  # it would fall under another heading or item
    cut_off = any(i not in places for i in range(run.end, span.stop))
    if cut_off and span.stop < len(base) and base[span.stop].depth > first.depth:
        return False  # it would adopt the text below, whose own heading or item the other side took
    if (
        span.stop in places
        and units[places[span.stop]].depth <= first.depth < base[span.stop].depth
    ):
        return False  # it was written above text that the other side has since raised out of it
    # The other side may have given its siblings another level, or another column.
    siblings = (i for i in (span.start - 1, span.stop) if i in places)
    return not any(base[i].shape == first.shape != units[places[i]].shape for i in siblings)
