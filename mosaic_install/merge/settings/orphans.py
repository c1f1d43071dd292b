"""Find what one side adds among lines that the other side takes away.

Those lines may have been a block that no syntax shows, such as `%if` to `%endif`, or may now lie
in a new block. Either way, the addition would mean something else where it is left.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from mosaic_install.merge.order import runs_by_anchor
from mosaic_install.merge.settings.pairing import Named
from mosaic_install.text.settings.entries import Entry

_Place = tuple[list[str], list[str], list[str]]
"""The names that the base, the user and the release have between two that all of them keep."""


def orphans(base: Named, mine: Named, new: Named) -> list[set[str]]:
    """The names in each place that has such an addition, which have to conflict together."""
    places = [*_among_settings(base, mine, new), *_among_uncommented(base, mine, new)]
    found = []
    for place in places:
        # An entry that a side has somewhere else is decided there.
        counts = Counter(name for run in place for name in run)
        found.append({n for n in counts if counts[n] == (n in base) + (n in mine) + (n in new)})
    return found


def _among_settings(base: Named, mine: Named, new: Named) -> Iterator[_Place]:
    shipped, ours, theirs = map(_in_force, (base, mine, new))
    if len(shipped - ours) < 2 and len(shipped - theirs) < 2:
        return

    def leaves_an_orphan(run: list[str], other_run: list[str], own: Named, other: Named) -> bool:
        """Whether `own` adds a setting among those that `other` takes away."""
        lost = {name for name in shipped.intersection(run) if not _is_in_force(other.get(name))}
        added = (name for name in _between(run, lost) if name not in base and name not in other)
        successors = [n for n in other_run if n not in base and other[n].kind == "setting"]
        is_renaming = len(successors) >= len(lost)
        is_plain_list = len({base[name].key for name in lost}) == 1
        has_wrapper = any(name not in base and other[name].encloses for name in other_run)
        is_harmless = (is_renaming or is_plain_list) and not has_wrapper
        return not is_harmless and any(_is_in_force(own[name]) for name in added)

    kept = {name for name in base if name in mine and name in new and base[name].kind != "comment"}
    for place in _places(base, mine, new, kept - (shipped - (ours & theirs))):
        _, our_run, their_run = place
        is_users = leaves_an_orphan(our_run, their_run, mine, new)
        if is_users or leaves_an_orphan(their_run, our_run, new, mine):
            yield place


def _among_uncommented(base: Named, mine: Named, new: Named) -> Iterator[_Place]:
    """A block that the user has uncommented would miss what the release changes in the comment."""
    blocks = {name for name, entry in mine.items() if entry.kind == "block" and name not in base}
    if not blocks:
        return
    kept = {name for name in base if name in mine and name in new and _words(base[name].lines)}
    for place in _places(base, mine, new, kept):
        old_run, our_run, their_run = place
        texts = (mine[name].text for name in our_run if name in blocks)
        live = {_words(line) for text in texts for line in text.split("\n")} - {""}
        comments = (name for name in old_run if not (name in mine or _is_in_force(base[name])))
        uncommented = {name for name in comments if _words(base[name].lines) in live}
        is_extended = any(name not in base for name in _between(their_run, uncommented))
        is_changed = not uncommented <= new.keys() and any(n not in base for n in their_run)
        if is_extended or is_changed:
            yield place


def _places(base: Named, mine: Named, new: Named, anchors: Collection[str]) -> Iterator[_Place]:
    was, ours, theirs = (runs_by_anchor(side, anchors) for side in (base, mine, new))
    return ((run, ours[anchor], theirs[anchor]) for anchor, run in was.items())


def _between(run: Sequence[str], ends: Collection[str]) -> Sequence[str]:
    """What lies between the first and the last of `ends`."""
    found = [at for at, name in enumerate(run) if name in ends]
    return run[found[0] + 1 : found[-1]] if found else ()


def _in_force(side: Named) -> set[str]:
    return {name for name, entry in side.items() if _is_in_force(entry)}


def _is_in_force(entry: Entry | None) -> bool:
    return entry is not None and entry.kind not in ("comment", "default")


def _words(line: str) -> str:
    """The same whether or not it is commented out."""
    return " ".join(line.lstrip("#;/ \t").split())
