"""What a merged settings file must keep to."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from mosaic_install.merge.rules import precedence
from mosaic_install.merge.rules.precedence import Rule
from mosaic_install.text.formats import Format
from mosaic_install.text.settings.dialects import DIALECTS
from mosaic_install.text.settings.entries import Address, Entry, walk
from mosaic_install.text.settings.reading import read_settings
from mosaic_install.text.settings.repeats import repeatable_keys, subject

_Sections = dict[Address, list[Entry]]
"""The settings in force and the blocks, by the section that they are in."""


def wrong_entries(texts: list[str], form: Format) -> set[str]:
    """`texts` are the base, mine, new and the result."""
    roots = [root for text in texts if (root := read_settings(text, form)) is not None]
    if len(roots) < len(texts):
        return set()
    versions = [_sections(root) for root in roots]
    if form.name == "ignore":
        return set(_in_ignore_list([side[()] for side in versions]))
    dialect = DIALECTS[form.name]
    repeats = repeatable_keys(dialect, roots[0], roots[2])
    found = set(_removed_options(roots, versions, repeats))
    for address in list(versions[3]):
        sides = [side.get(address, []) for side in versions]
        if sides[3] not in (sides[1], sides[2]):
            found.update(_overridden(sides, repeats))
            found.update(_in_ordered_keys(sides, dialect.ordered))
    if form.name == "ssh":
        found.update(_shadowed_in_later_blocks(versions))
    if form.name == "env":
        found.update(_used_before_set([side[()] for side in versions]))
    return found


def _sections(root: Entry) -> _Sections:
    found: _Sections = defaultdict(list)
    for address, entry in walk(root):
        if entry.kind == "setting":
            found[address].append(entry)
        elif entry.kind == "block":  # written on one line, it would be a setting
            found[address].append(Entry("block", entry.lines, entry.name))
    return found


def _overridden(sides: list[list[Entry]], repeats: Callable[[str], bool]) -> Iterator[str]:
    """What is set more often than on either side, or where the user's value no longer decides.

    Some programs take a key's first value and some its last, so the user's keeps either place.
    """
    versions = []
    for entries in sides:
        values = defaultdict(list)
        for entry in entries:
            values[subject(entry, repeats)].append(entry.value)
        versions.append(values)
    base, mine, new, result = versions
    for name, merged in result.items():
        if len(merged) < 2:
            continue
        ours = mine[name]
        ends = (end for end in (0, -1) if ours and ours[end] not in base[name])
        if len(merged) > max(len(ours), len(new[name])) or any(merged[e] != ours[e] for e in ends):
            yield name
    # An empty value clears all that a repeatable key has gathered.
    rules = [[Rule(e.key, e.value) for e in entries if repeats(e.key)] for entries in sides]
    for own, other in precedence.new_on_each_side(rules):
        if own.pattern == other.pattern and not (own.verdict and other.verdict):
            yield own.pattern


def _in_ordered_keys(sides: list[list[Entry]], ordered: str) -> Iterator[str]:
    steps = [[e for e in entries if re.fullmatch(ordered, e.key)] for entries in sides]
    if precedence.misordered(*([f"{e.key} {e.value}" for e in side] for side in steps)):
        yield "the order of its lines"
    # Among access rules the first match wins, and any two may be about the same client.
    rules = [[rule for entry in side if (rule := _access_rule(entry))][::-1] for side in steps]
    yield from precedence.outranked(rules, lambda _one, _other: True)


def _access_rule(entry: Entry) -> Rule | None:
    line = f"{entry.key} {entry.value}"
    verdict = next((word for word in line.split()[:2] if word in ("allow", "deny")), None)
    return None if verdict is None else Rule(line, verdict)


def _removed_options(
    roots: list[Entry], versions: list[_Sections], repeats: Callable[[str], bool]
) -> Iterator[str]:
    """Keys that the user set, which the base had or showed and the release no longer does."""
    was, now = (
        {(address, entry.key) for address, entry in walk(root) if entry.has_value}
        for root in (roots[0], roots[2])
    )
    places = {address for address, _ in now}
    keys_before, keys_after = ({key for _, key in side} for side in (was, now))
    base, mine, _, result = (
        Counter((address, e.key, e.value) for address in side for e in side[address])
        for side in versions
    )
    in_force = {(key, value) for _, key, value in result}
    for address, key, value in mine - base:
        is_moved = (address, key) in was and (address, key) not in now and address in places
        is_removed = key in keys_before and key not in keys_after
        if (is_moved or is_removed) and (key, value) in in_force and not repeats(key):
            yield key


def _in_ignore_list(sides: list[list[Entry]]) -> Iterator[str]:
    versions = [[Rule(entry.key, entry.value) for entry in entries] for entries in sides]
    yield from precedence.outranked(versions, precedence.paths_overlap)
    # No exception reaches into a folder that is ignored, wherever it stands.
    for own, other in precedence.new_on_each_side(versions):
        folder = own.pattern.rstrip("/").rpartition("/")[0]
        is_above = other.pattern.strip("/").count("/") <= folder.strip("/").count("/")
        if own.verdict and folder and is_above and precedence.paths_overlap(folder, other.pattern):
            yield own.pattern


def _shadowed_in_later_blocks(versions: list[_Sections]) -> Iterator[str]:
    """OpenSSH takes a key's first value from all the `Host` and `Match` blocks that apply."""
    rules = [
        [Rule(f"{e.key}\n{block[0]}", e.value) for block in side if block for e in side[block]]
        for side in versions
    ]
    for pattern in precedence.outranked([side[::-1] for side in rules], _may_apply_together):
        yield pattern.partition("\n")[0]


def _may_apply_together(one: str, other: str) -> bool:
    (key, header), (other_key, other_header) = one.split("\n"), other.split("\n")
    if key != other_key or header == other_header:
        return False
    (word, *hosts), (other_word, *other_hosts) = header.split(), other_header.split()
    if {word.lower(), other_word.lower()} != {"host"}:
        return True
    return any(precedence.globs_overlap(a, b) for a in hosts for b in other_hosts)


def _used_before_set(sides: list[list[Entry]]) -> set[str]:
    """Variables that a value names above the line that sets them, as on neither side."""
    _, mine, new, result = map(_early_uses, sides)
    return result - mine - new


def _early_uses(entries: list[Entry]) -> set[str]:
    used: set[str] = set()
    early = set()
    for entry in entries:
        if entry.key in used:
            early.add(entry.key)
        used.update(re.findall(r"\$\{?(\w+)", entry.value))
    return early
