"""Find the settings of a section that have to conflict together."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from mosaic_install.merge import order
from mosaic_install.merge.settings.pairing import Named, spaced
from mosaic_install.merge.swaps import swaps
from mosaic_install.text.settings.dialects import Dialect
from mosaic_install.text.settings.entries import Entry
from mosaic_install.text.settings.repeats import subject


def find_rivals(
    sides: list[Named], entries: Named, dialect: Dialect, repeats: Callable[[str], bool]
) -> list[set[str]]:
    """The names in each place for which the two sides have different plans.

    `entries` has those of all three sides.
    """
    base, mine, new = sides
    found = [
        *_turned_off_and_renamed(base, mine, new),
        *_turned_off_and_set_again(base, mine, new, repeats),
        *_changed_and_swapped(base, mine, new),
        *_changed_and_regrouped(base, mine, new),
    ]
    paragraphs = _rewritten_comments(base, mine, new)
    for place in order.places(*sides):
        ours = {name for name in place.mine if name not in new}
        theirs = {name for name in place.new if name not in mine}
        for in_force in (True, False):
            dropped, our_part, their_part = (
                {name for name in names if _is_compared(entries[name], in_force)}
                for names in (place.dropped, ours, theirs)
            )
            added = our_part | their_part
            is_renamed = in_force and _successors(
                (entries[name] for name in dropped), {name: entries[name] for name in added}
            )
            if dropped and ((our_part and their_part) or is_renamed):
                # A rewrapped comment has words of the lines around, which the other side kept.
                around = () if in_force else (paragraphs[name] for name in dropped)
                found.append(dropped.union(added, *around))
        our_keys, their_keys = ({_order_of(entries[n]) for n in side} for side in (ours, theirs))
        if any(re.fullmatch(dialect.ordered, key) for key in our_keys & their_keys):
            found.append(ours | theirs)  # nothing says which of them has to come first
    return found


def _rewritten_comments(base: Named, mine: Named, new: Named) -> dict[str, list[str]]:
    """For each comment line that a side no longer has, the unbroken run of such lines."""

    def is_rewritten(name: str) -> bool:
        return not (name in mine and name in new) and _is_compared(base[name], in_force=False)

    runs = (list(run) for is_run, run in groupby(base, is_rewritten) if is_run)
    return {name: run for run in runs for name in run}


def _turned_off_and_renamed(base: Named, mine: Named, new: Named) -> list[set[str]]:
    """What the user commented out must not come back into force under another key."""
    turned_off = [
        name
        for name in (base.keys() & mine.keys()) - new.keys()
        if (base[name].kind, mine[name].kind) == ("setting", "default")
    ]
    added = {n: entry for n, entry in new.items() if n not in base and entry.kind == "setting"}
    successors = _successors((base[name] for name in turned_off), added)
    return [{*turned_off, *successors}] if successors else []


def _turned_off_and_set_again(
    base: Named, mine: Named, new: Named, repeats: Callable[[str], bool]
) -> Iterator[set[str]]:
    """The user's own line for a setting that they commented out, and that the release changes.

    Taking the release's side would otherwise keep both, and the user's might win.
    """
    added = {
        subject(entry, repeats): name
        for name, entry in mine.items()
        if entry.kind == "setting" and name not in base and name not in new
    }
    for name in filter(mine.__contains__, base):
        was, now = base[name], new.get(name, base[name])
        is_turned_off = (was.kind, mine[name].kind, now.kind) == ("setting", "default", "setting")
        own = added.get(subject(was, repeats)) if is_turned_off else None
        if own and was.value != now.value:
            yield {name, own}


def _changed_and_swapped(base: Named, mine: Named, new: Named) -> Iterator[set[str]]:
    for old, successor in swaps(base, mine, new, _wording):
        if spaced(mine[old].text) != spaced(base[old].text):
            yield {old, successor}


def _changed_and_regrouped(base: Named, mine: Named, new: Named) -> Iterator[set[str]]:
    """A value that both sides changed, and the entries that one of them cut from it or joined on.

    Taking the other side would otherwise have those lines twice, or not at all.
    """
    kept = (name for name in base if name in mine and name in new)
    disputed = [name for name in kept if len({s[name].lines for s in (base, mine, new)}) == 3]
    for whole, cut in ((base, mine), (base, new), (mine, base), (new, base)) if disputed else ():
        starts = {_rows(entry)[0]: name for name, entry in cut.items() if name not in whole}
        for name in disputed:
            rest = set(_rows(whole[name])[1:]).difference(_rows(cut[name]))
            if parts := {starts[row] for row in rest if row in starts}:
                yield {name, *parts}


def _rows(entry: Entry) -> list[str]:
    return [row.strip("\\, \t") for row in entry.lines.split("\n")]


def _wording(entry: Entry) -> str:
    return entry.without_note if entry.kind == "setting" else ""


def _is_compared(entry: Entry, in_force: bool) -> bool:
    """Entries in force compete with each other, and comments that have words with each other."""
    if in_force:
        return entry.kind not in ("comment", "default")
    return entry.kind == "comment" and any(map(str.isalnum, entry.lines))


def _successors(old: Iterable[Entry], added: Named) -> set[str]:
    """The added entries that may be an old one renamed: they share its value, or a word."""
    traits = {trait for entry in old for trait in _traits(entry)}
    return {name for name, entry in added.items() if not traits.isdisjoint(_traits(entry))}


def _traits(entry: Entry) -> list[str]:
    return [f"={entry.value}", *re.findall(r"[a-z]{3,}", entry.key.lower())]


def _order_of(entry: Entry) -> str:
    """The key among whose lines an entry takes its turn. `location ~` is a pattern in nginx."""
    if entry.kind != "setting":
        return "location ~" if entry.key.startswith("location ~") else ""
    return "allow" if entry.key == "deny" else entry.key
