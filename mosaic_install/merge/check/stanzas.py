"""Find edits to a settings file that reached the wrong stanza."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from mosaic_install.merge.check.balance import IN_A_BLOCK
from mosaic_install.merge.check.fault import Fault
from mosaic_install.merge.check.records import adds_up, faults_in_prose_or_settings
from mosaic_install.merge.pairs import unpaired_runs
from mosaic_install.text.formats import Format
from mosaic_install.text.settings.dialects import DIALECTS, Dialect
from mosaic_install.text.settings.entries import Entry
from mosaic_install.text.settings.heads import alternating_heads, is_known_head
from mosaic_install.text.settings.reading import is_assignment, read_settings

_Stanzas = dict[str, list[str]]
"""For each head, its key and the settings under it. Those under none are at `""`."""


def in_other_stanzas(texts: list[str], form: Format) -> set[Fault]:
    """A stanza is no part of an address, since nothing marks its head."""
    dialect = DIALECTS[form.name]
    roots = [read_settings(text, form) for text in texts]
    if found := _under_other_heads([root.children if root else () for root in roots], dialect):
        return found
    in_force = [
        [line for line in text.split("\n") if not line.lstrip().startswith(dialect.comment_signs)]
        for text in texts
    ]
    if all(map(is_assignment, filter(str.strip, in_force[0]))):
        return set()
    return faults_in_prose_or_settings(list(map("\n".join, in_force)))


def _under_other_heads(versions: list[Sequence[Entry]], dialect: Dialect) -> set[Fault]:
    """Each stanza that does not add up. `versions` hold what is outside any section or block."""
    heads = set().union(*(_head_keys(entries, dialect) for entries in versions[:3]))
    if not heads:
        return set()
    steady = _steady_keys(versions)
    base, *later = (_stanzas(entries, heads, steady) for entries in versions)
    old_names = _renamed(base, later[0]) | _renamed(base, later[1])
    stanzas = [base, *({old_names.get(h, h): each[h] for h in each} for each in later)]
    return {
        Fault("missing", IN_A_BLOCK, head)
        for head in set().union(*stanzas)
        if not adds_up(*(each.get(head, []) for each in stanzas))
    }


def _head_keys(entries: Sequence[Entry], dialect: Dialect) -> set[str]:
    found = {entry.key for entry in entries if is_known_head(entry)}
    for _, paragraph in groupby(entries, _is_blank):
        keys = alternating_heads([entry for entry in paragraph if entry.kind == "setting"])
        found |= {key for key in keys if not re.fullmatch(dialect.repeatable, key)}
    return found


def _steady_keys(versions: list[Sequence[Entry]]) -> set[str]:
    """Those that every version sets once, if none moved. Whoever put a head above one meant to."""
    counts = [Counter(e.key for e in entries if e.kind == "setting") for entries in versions]
    once = {key for key in counts[0] if all(count[key] == 1 for count in counts)}
    orders = {tuple(key for key in count if key in once) for count in counts}
    return once if len(orders) == 1 else set()


def _stanzas(entries: Sequence[Entry], heads: set[str], left_out: set[str]) -> _Stanzas:
    found: _Stanzas = defaultdict(list, {"": []})
    head, is_known = "", False
    for entry in entries:
        said = f"{entry.key} {entry.value}"
        if _is_blank(entry) and not is_known:
            head = ""
        elif entry.kind == "setting" and entry.key in heads:
            head, is_known = said, is_known_head(entry)
            found[head].append(entry.key)
        # A value of several lines merges by line, so neither side need have the result's.
        elif entry.kind == "setting" and entry.key not in left_out and "\n" not in said:
            found[head].append(said)
    return found


def _renamed(base: _Stanzas, side: _Stanzas) -> dict[str, str]:
    """The old head of each stanza that has a new one in the same place."""
    old, now = list(base), list(side)
    places = {head: place for place, head in enumerate(old)}
    pairs = {place: places[head] for place, head in enumerate(now) if head in places}
    return {
        now[j]: old[i]
        for gone, come in unpaired_runs(pairs, len(old), len(now))
        if len(gone) == len(come)
        for i, j in zip(gone, come, strict=True)
    }


def _is_blank(entry: Entry) -> bool:
    return not entry.lines.strip()
