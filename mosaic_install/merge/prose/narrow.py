"""Cut a stretch that does not merge into parts, so that only those in dispute conflict."""

from itertools import pairwise

from mosaic_install.merge.prose.additions import disputed
from mosaic_install.merge.prose.stretch import BASE, MINE, NEW, Version
from mosaic_install.merge.prose.units import Unit
from mosaic_install.text.markdown import DEEPEST_HEADING  # the depth of a heading is its level

_Cut = tuple[int, ...]
"""A place between two units, in each version."""


def parts(versions: list[Version], spans: list[range]) -> list[list[range]]:
    """The spans of each part in turn. A unit stays with all that belongs to it."""
    cuts = _between_siblings(versions, spans) if spans[BASE] else _around_dispute(versions, spans)
    ends = tuple(span.start for span in spans), tuple(span.stop for span in spans)
    if set(cuts) <= set(ends):
        cuts = _above_spare_subsections(versions, spans)
    return [list(map(range, low, high)) for low, high in pairwise(sorted({*ends, *cuts}))]


def _between_siblings(versions: list[Version], spans: list[range]) -> list[_Cut]:
    """Above each outermost unit of the base, and around what a side inserted there."""
    base, span = versions[BASE].units, spans[BASE]
    depth = min(base[i].depth for i in span)
    outermost = {i for i in span if base[i].depth == depth}
    mine, new = (
        _openings(versions[side], span, spans[side], depth, outermost) for side in (MINE, NEW)
    )
    cuts: list[_Cut] = []
    for i in mine.keys() & new.keys():
        if i == span.stop or i in outermost:
            cuts += [(i, mine[i].start, new[i].start), (i, mine[i].stop, new[i].stop)]
    return cuts


def _openings(
    version: Version, base: range, own: range, depth: int, outermost: set[int]
) -> dict[int, range]:
    """For each place in the base at which this side can be cut, what the side inserted there."""
    units, places, _ = version
    kept = [(i, places[i]) for i in base if i in places]
    found: dict[int, range] = {}
    for (i, j), (next_i, next_j) in pairwise(
        [(base.start - 1, own.start - 1), *kept, (base.stop, own.stop)]
    ):
        gone, added = range(i + 1, next_i), range(j + 1, next_j)
        if depth <= DEEPEST_HEADING and not outermost.isdisjoint(gone[1:]):
            # Nothing shows which of several sections a new one replaces, so each stands alone.
            at = next((place for place in added if units[place].depth <= depth), next_j)
            found |= dict.fromkeys(gone, range(at, at))
            found[gone.start] = range(added.start, at if gone.start in outermost else added.start)
            found[next_i] = range(at, next_j)
            continue
        found |= dict.fromkeys([i + 1] if added else range(i + 1, next_i), range(j + 1, j + 1))
        # Of text that replaces other text, only a new section is surely something else.
        replaces = next_i > i + 1
        apart = (
            place
            for place in (added[1:] if replaces and depth <= DEEPEST_HEADING else added)
            if units[place].depth <= depth and (units[place].role == "heading" or not replaces)
        )
        found[next_i] = range(next(apart, next_j), next_j)
    return found


def _above_spare_subsections(versions: list[Version], spans: list[range]) -> list[_Cut]:
    """In a section that one side removed, above each subsection below the other's last edit."""
    base, stops = versions[BASE].units, [span.stop for span in spans]
    is_followed_by_its_text = stops[BASE] < len(base) and base[stops[BASE]].role != "heading"
    if is_followed_by_its_text or (spans[MINE] and spans[NEW]):
        return []
    side = MINE if spans[MINE] else NEW
    cuts: list[_Cut] = []
    for i, j in zip(reversed(spans[BASE]), reversed(spans[side]), strict=False):
        if base[i] != versions[side].units[j]:
            break
        if base[i].role == "heading":
            cuts.append((i, j, stops[NEW]) if side == MINE else (i, stops[MINE], j))
    return cuts


def _around_dispute(versions: list[Version], spans: list[range]) -> list[_Cut]:
    """Above and below the additions that are about one thing."""
    runs: list[list[Unit]] = [
        versions[s].units[spans[s].start : spans[s].stop] for s in (MINE, NEW)
    ]
    mine, new = disputed(runs[0], runs[1]), disputed(runs[1], runs[0])
    if not mine or not new:
        return []
    at, m, n = (span.start for span in spans)
    return [(at, m + mine.start, n + new.start), (at, m + mine.stop, n + new.stop)]
