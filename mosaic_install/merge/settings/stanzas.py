"""Keep apart the lines that both sides add alike, where they may belong to different stanzas.

Some programs take a plain line, such as `interface eth0`, as the head of those that follow it.
Nothing marks such a head, so any line that could be one is taken for one.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from mosaic_install.merge.settings.pairing import Named
from mosaic_install.text.settings.dialects import Dialect
from mosaic_install.text.settings.heads import is_head, is_plain


class _Addition(NamedTuple):
    """New entries that only mean what they do together, and under this head."""

    head: str | None
    names: tuple[str, ...]


def told_apart(base: Named, mine: Named, new: Named, dialect: Dialect) -> Named:
    """The release's entries. One that is part of two different additions gets a name of its own."""
    added_by_both = (mine.keys() & new.keys()) - base.keys()
    if not added_by_both:
        return new
    counts = Counter(entry.key for entry in base.values() if is_plain(entry))
    recurring = {k for k, n in counts.items() if n > 1 and not re.fullmatch(dialect.repeatable, k)}
    ours, theirs = (set(_additions(side, base, recurring)) for side in (mine, new))
    apart = added_by_both.intersection(name for each in ours ^ theirs for name in each.names)
    return {f"another {name}" if name in apart else name: entry for name, entry in new.items()}


def _additions(side: Named, base: Named, recurring: set[str]) -> Iterator[_Addition]:
    """An old line could be a head if it looks like one, or its key is `recurring`."""
    in_force = {name: entry for name, entry in side.items() if entry.kind in ("setting", "block")}
    heads = {name for name, entry in in_force.items() if entry.key in recurring}
    for (name, entry), (_, below) in pairwise(in_force.items()):
        if is_head(entry, below):
            heads.add(name)
    head = None
    for is_old, group in groupby(in_force, lambda name: name in base):
        names = tuple(group)
        if is_old:
            head = next((name for name in reversed(names) if name in heads), head)
            continue
        start = next((n for n, name in enumerate(names) if is_plain(side[name])), len(names))
        yield from (_Addition(head, (name,)) for name in names[:start])
        yield _Addition(head, names[start:])
