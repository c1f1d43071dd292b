"""Find edits to a settings file that reached the wrong one of two alike stanzas."""

import re
from collections import defaultdict
from itertools import groupby, pairwise

from mosaic_install.merge.check.balance import IN_A_BLOCK
from mosaic_install.merge.check.fault import Fault
from mosaic_install.merge.check.records import adds_up, faults_in_prose_or_settings
from mosaic_install.merge.pairs import unpaired_runs
from mosaic_install.text.formats import Format
from mosaic_install.text.settings.dialects import DIALECTS
from mosaic_install.text.settings.entries import Entry, walk
from mosaic_install.text.settings.reading import is_assignment, is_plain, read_settings

_Run = list[Entry]
"""Settings with no blank line, header or end of a block between them."""
_Stanzas = dict[str, list[str]]
"""For each head, its key and the settings under it. Those under none are at `""`."""


def in_other_stanzas(texts: list[str], form: Format) -> set[Fault]:
    """A stanza is no part of an address, since nothing marks its head."""
    dialect = DIALECTS[form.name]
    in_force = [
        [line for line in text.split("\n") if not line.lstrip().startswith(dialect.comment_signs)]
        for text in texts
    ]
    if all(map(is_assignment, filter(str.strip, in_force[0]))):
        return set()
    found = faults_in_prose_or_settings(list(map("\n".join, in_force)))
    return found or _under_other_heads(texts, form)


def _under_other_heads(texts: list[str], form: Format) -> set[Fault]:
    """Each stanza that does not add up, where a pattern of keys shows which lines are heads."""
    runs = [_runs(root) if (root := read_settings(text, form)) else [] for text in texts]
    shown = {key for version in runs[:3] for run in version for key in _head_keys(run)}
    keys = {key for key in shown if not re.fullmatch(DIALECTS[form.name].repeatable, key)}
    if not keys:
        return set()
    base, mine, new, result = (_stanzas(version, keys) for version in runs)
    old_heads = _renamed(base, mine) | _renamed(base, new)
    versions = [base, *(_renaming(each, old_heads) for each in (mine, new, result))]
    return {
        Fault("missing", IN_A_BLOCK, head)
        for head in set().union(*versions)
        if not adds_up(*(version.get(head, []) for version in versions))
    }


def _runs(root: Entry) -> list[_Run]:
    runs: list[_Run] = []
    for _, siblings in groupby(walk(root), lambda placed: placed[0]):
        runs.append([])
        for _, entry in siblings:
            if entry.kind == "setting":
                runs[-1].append(entry)
            elif not entry.lines.strip():
                runs.append([])
    return runs


def _head_keys(run: _Run) -> set[str]:
    """A head's key comes round again, and so does the key of a line between the two."""
    found = set()
    last_seen: dict[str, int] = {}
    last_head = 0
    for place, (entry, below) in enumerate(pairwise(run)):
        comes_round = last_head <= last_seen.get(entry.key, -1) < last_seen.get(below.key, -1)
        if comes_round and is_plain(entry):
            found.add(entry.key)
            last_head = place
        last_seen[entry.key] = place
    return found


def _stanzas(runs: list[_Run], keys: set[str]) -> _Stanzas:
    found: _Stanzas = defaultdict(list, {"": []})
    for run in runs:
        head = ""
        for entry in run:
            said = f"{entry.key} {entry.value}"
            if entry.key in keys:
                head, said = said, entry.key
            if "\n" not in said:  # a longer value merges by line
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


def _renaming(stanzas: _Stanzas, old_heads: dict[str, str]) -> _Stanzas:
    return {old_heads.get(head, head): lines for head, lines in stanzas.items()}
