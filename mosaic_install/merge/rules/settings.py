"""What a merged settings file must keep to."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

from mosaic_install.merge.rules import precedence
from mosaic_install.merge.rules.apache import wrong_directives
from mosaic_install.merge.rules.precedence import Rule
from mosaic_install.text.formats import Format
from mosaic_install.text.settings.closers import indent_width
from mosaic_install.text.settings.dialects import DIALECTS, QUOTED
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
            if form.name == "conf":
                found |= wrong_directives(sides)
            if form.name == "systemd":
                found.update(_overridden(list(map(_variables, sides)), lambda _: False))
    has_globs = any("*" in header for address in versions[3] for header in address)
    if form.name == "ssh" or (form.name == "ini" and has_globs):
        found.update(_overridden_by_other_sections(versions, first_wins=form.name == "ssh"))
    if form.name == "env":
        _, mine, new, result = (_unset_variables(side[()]) for side in versions)
        found |= result - mine - new
    if form.name == "ini" and not any(map(_indented_further, versions[1:3])):
        found |= _indented_further(versions[3])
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
    old, *edited, _ = ({(e.key, e.value) for e in side if repeats(e.key)} for side in sides)
    for one, other in (edited, edited[::-1]):
        cleared = {key for key, value in one - other - old if not value}
        yield from (key for key, _ in other - one - old if key in cleared)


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


def _variables(entries: list[Entry]) -> list[Entry]:
    """What systemd's `Environment=` lines set, as one setting for each variable."""
    found = []
    for entry in entries:
        words = re.findall(rf"(?:{QUOTED}|\S)+", entry.value) if entry.key == "Environment" else ()
        for word in words:
            name, _, value = re.sub("[\"']", "", word).partition("=")
            found.append(entry._replace(key=name, value=value))
    return found


def _removed_options(
    roots: list[Entry], versions: list[_Sections], repeats: Callable[[str], bool]
) -> Iterator[str]:
    """What the user set, which the base had or showed and the release no longer does."""
    was, now = (
        {(address, subject(entry, repeats)) for address, entry in walk(root) if entry.has_value}
        for root in (roots[0], roots[2])
    )
    places = {address for address, _ in now}
    removed = {name for _, name in was} - {name for _, name in now}
    base, mine, _, result = (
        Counter((address, subject(e, repeats), e.value) for address in side for e in side[address])
        for side in versions
    )
    in_force = {(name, value) for _, name, value in result}
    for address, name, value in mine - base:
        is_moved = (address, name) in was and (address, name) not in now and address in places
        if (is_moved or name in removed) and (name, value) in in_force:
            yield name


def _in_ignore_list(sides: list[list[Entry]]) -> Iterator[str]:
    versions = [[Rule(entry.key, entry.value) for entry in entries] for entries in sides]
    yield from precedence.outranked(versions, precedence.paths_overlap)
    # No exception reaches into a folder that is ignored, wherever it stands.
    for own, other in precedence.new_on_each_side(versions):
        folder = own.pattern.rstrip("/").rpartition("/")[0]
        is_above = other.pattern.strip("/").count("/") <= folder.strip("/").count("/")
        if own.verdict and folder and is_above and precedence.paths_overlap(folder, other.pattern):
            yield own.pattern


def _overridden_by_other_sections(versions: list[_Sections], first_wins: bool) -> Iterator[str]:
    """In OpenSSH's files and in `.editorconfig`, every section whose header matches applies."""
    # In the client's file, which alone has `Host`, what is above all sections applies first.
    is_client = any(header.lower().startswith("host") for at in versions[3] for header in at)
    rules = []
    for sections in versions:
        addresses = (address for address in sections if address or is_client)
        headed = ((at[0] if at else "all", entry) for at in addresses for entry in sections[at])
        found = [Rule(f"{entry.key}\n{header}", entry.value) for header, entry in headed]
        rules.append(found[::-1] if first_wins else found)
    for pattern in precedence.outranked(rules, _may_apply_together):
        yield pattern.partition("\n")[0]


def _may_apply_together(one: str, other: str) -> bool:
    (key, header), (other_key, other_header) = one.split("\n"), other.split("\n")
    if key != other_key or header == other_header:
        return False
    ours, theirs = _patterns_in(header), _patterns_in(other_header)
    return any(precedence.globs_overlap(a, b) for a in ours for b in theirs)


def _patterns_in(header: str) -> list[str]:
    if header.startswith("["):
        return [re.sub(r"\{.*\}", "*", header.strip("[]"))]
    word, *hosts = header.split()
    return hosts if word.lower() == "host" else ["*"]


def _unset_variables(entries: list[Entry]) -> set[str]:
    """Those that a value names, and that no line above it sets."""
    known: set[str] = set()
    unset: set[str] = set()
    for entry in entries:
        unset |= set(re.findall(r"\$\{?(\w+)", entry.value)) - known
        known.add(entry.key)
    return unset


def _indented_further(sections: _Sections) -> set[str]:
    """Keys that stand deeper than the one above, which Python's reader takes for its value."""
    return {
        below.key
        for entries in sections.values()
        for above, below in pairwise(entries)
        if indent_width(below.lines) > indent_width(above.lines)
    }
