"""Find what one side adds among lines that the other side takes away.

Those lines may have been a block that no syntax shows, such as `%if` to `%endif`, or may now lie
in a new block. Either way, the addition would mean something else where it is left.
"""

from collections.abc import Iterator

from mosaic_install.merge.order import runs_by_anchor
from mosaic_install.merge.settings.pairing import Named
from mosaic_install.text.settings.entries import Entry


def orphans(base: Named, mine: Named, new: Named) -> list[set[str]]:
    """The names in each place that has such an addition, which have to conflict together."""
    return [*_among_settings(base, mine, new), *_among_uncommented(base, mine, new)]


def _among_settings(base: Named, mine: Named, new: Named) -> Iterator[set[str]]:
    in_force = [
        {name for name, entry in side.items() if _is_in_force(entry)} for side in (mine, new)
    ]
    shipped = {name for name, entry in base.items() if _is_in_force(entry)}
    lost = [shipped - names for names in in_force]
    if all(len(names) < 2 for names in lost):
        return
    anchors = {
        name for name in base if name in mine and name in new and base[name].kind != "comment"
    }
    anchors -= lost[0] | lost[1]
    was, ours, theirs = (runs_by_anchor(side, anchors) for side in (base, mine, new))
    for runs, own, other in ((ours, 0, 1), (theirs, 1, 0)):
        added = in_force[own] - base.keys() - in_force[other]
        for anchor, run in list(runs.items()):
            taken_away = [at for at, name in enumerate(run) if name in lost[other]]
            if taken_away and not added.isdisjoint(run[taken_away[0] : taken_away[-1]]):
                yield {*was[anchor], *ours[anchor], *theirs[anchor]}


def _among_uncommented(base: Named, mine: Named, new: Named) -> Iterator[set[str]]:
    """A block that the user has uncommented would miss what the release changes in the comment."""
    blocks = {name for name, entry in mine.items() if entry.kind == "block" and name not in base}
    if not blocks:
        return
    anchors = base.keys() & mine.keys() & new.keys()
    anchors -= {name for name in anchors if not _words(base[name])}
    was, ours, theirs = (runs_by_anchor(side, anchors) for side in (base, mine, new))
    for anchor, run in ours.items():
        headers = {_words(mine[name]) for name in blocks.intersection(run)}
        was_comment = any(_words(base[n]) in headers and n not in mine for n in was[anchor])
        if was_comment and any(name not in base and _words(new[name]) for name in theirs[anchor]):
            yield {*was[anchor], *run, *theirs[anchor]}


def _is_in_force(entry: Entry) -> bool:
    return entry.kind not in ("comment", "default")


def _words(entry: Entry) -> str:
    """Its own line, whether or not that is commented out."""
    return " ".join(entry.lines.lstrip("#;/ \t").split())
