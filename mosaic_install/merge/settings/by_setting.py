"""Merge a settings file section by section and setting by setting."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mosaic_install.merge import order
from mosaic_install.merge.long_values import merge_long_value
from mosaic_install.merge.pieces import Clash, Piece, changed, joined
from mosaic_install.merge.settings.pairing import Named, named, spaced
from mosaic_install.merge.settings.stanzas import told_apart
from mosaic_install.text.formats import Format
from mosaic_install.text.settings.dialects import DIALECTS, Dialect
from mosaic_install.text.settings.entries import Entry, walk
from mosaic_install.text.settings.heads import has_head
from mosaic_install.text.settings.reading import read_settings
from mosaic_install.text.settings.repeats import repeatable_keys, subject

_NOTHING = Entry("comment", "")
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|\d+")  # in `camelCase` too
_FLAGS = {"yes", "no", "true", "false", "on", "off", "1", "0"}


class _Keys(NamedTuple):
    dialect: Dialect
    has_stanzas: bool
    repeats: Callable[[str], bool]
    removed: set[str]
    """Those that the base had or showed, and that the release names nowhere."""


def merge_settings(base: str, mine: str, new: str, form: Format, plain: list[Piece]) -> list[Piece]:
    """The merge by setting; or `plain`, the merge by lines, where that gives the same text."""
    old, ours, theirs = (read_settings(text, form) for text in (base, mine, new))
    if old is None or ours is None or theirs is None or not mine or not new:
        return plain
    dialect = DIALECTS[form.name]
    before, after = ({e.key for _, e in walk(root) if e.has_value} for root in (old, theirs))
    keys = _Keys(dialect, form.has_stanzas, repeatable_keys(dialect, old, theirs), before - after)
    pieces = _children(old, ours, theirs, keys)
    by_lines = joined(plain)
    is_same = by_lines is not None and by_lines == joined(pieces)
    return plain if is_same else pieces


def _children(base: Entry, mine: Entry, new: Entry, keys: _Keys) -> list[Piece]:
    was, ours, theirs = named((base, mine, new), keys.repeats)
    if keys.has_stanzas:
        theirs = told_apart(was, ours, theirs, keys.dialect)
    sides = [was, ours, theirs]
    entries = was | theirs | ours

    # Only a whole file has no header, and stanzas lie outside any section or block.
    may_have_stanzas = keys.has_stanzas and not mine.lines

    def opens_a_part(run: list[str]) -> bool:
        """Whether the settings below these entries would be in a section or stanza of theirs."""
        if any(entries[name].kind == "section" for name in run):
            return True
        return may_have_stanzas and has_head(entries[name] for name in run)

    def release_first(our_run: list[str], their_run: list[str]) -> bool:
        # A comment of the user's is about the line below it.
        is_remark = all(entries[n].kind == "comment" and entries[n].lines.strip() for n in our_run)
        if is_remark or opens_a_part(our_run):
            return not opens_a_part(their_run)
        # In an ignore list the last match wins, which counts once there are exceptions.
        return any(entries[name].lines.startswith("!") for name in (*our_run, *their_run))

    names = order.merged_order(was, ours, theirs, release_first)
    positions = [{name: index for index, name in enumerate(side)} for side in sides]
    pieces: list[Piece] = []
    rivals = _rivals(sides, entries, keys)
    moved = order.moved_and_dropped(*sides) if rivals else ()
    for group, clashes in order.rows(names, rivals, moved):
        if clashes:
            texts = (
                "".join(side[name].text for name in sorted(group & side.keys(), key=at.__getitem__))
                for side, at in zip(sides, positions, strict=True)
            )
            pieces.append(Clash(*texts))
        else:
            (name,) = group
            pieces += _entry(was.get(name), ours.get(name), theirs.get(name), keys)
    return pieces


def _rivals(sides: list[Named], entries: Named, keys: _Keys) -> list[set[str]]:
    """The names in each place for which the two sides have different plans."""
    base, mine, new = sides
    found = [
        *_turned_off_and_renamed(base, mine, new),
        *_turned_off_and_set_again(base, mine, new, keys),
        *_changed_and_renamed(base, mine, new),
    ]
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
                found.append(dropped | added)
        our_keys, their_keys = ({_order_of(entries[n]) for n in side} for side in (ours, theirs))
        if any(re.fullmatch(keys.dialect.ordered, key) for key in our_keys & their_keys):
            found.append(ours | theirs)  # nothing says which of them has to come first
    return found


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
    base: Named, mine: Named, new: Named, keys: _Keys
) -> Iterator[set[str]]:
    """The user's own line for a setting that they commented out, and that the release changes.

    Taking the release's side would otherwise keep both, and the user's might win.
    """
    added = {
        subject(entry, keys.repeats): name
        for name, entry in mine.items()
        if entry.kind == "setting" and name not in base and name not in new
    }
    for name in filter(mine.__contains__, base):
        was, now = base[name], new.get(name, base[name])
        is_turned_off = (was.kind, mine[name].kind, now.kind) == ("setting", "default", "setting")
        own = added.get(subject(was, keys.repeats)) if is_turned_off else None
        if own and was.value != now.value:
            yield {name, own}


def _changed_and_renamed(base: Named, mine: Named, new: Named) -> Iterator[set[str]]:
    """A setting that the release swaps for another conflicts together with that one.

    Taking the user's side would otherwise keep both, and the release's might win.
    """
    for gone, come in order.replacements(base, new):
        gone = [name for name in gone if base[name].kind == "setting"]
        come = [name for name in come if new[name].kind == "setting"]
        if len(gone) != len(come):
            continue  # nothing shows which replaces which
        added = _own_words([name for name in come if name not in mine], new)
        owners = {word: name for name, words in added.items() for word in words}
        for old, words in _own_words(gone, base).items():
            is_changed = old in mine and spaced(mine[old].text) != spaced(base[old].text)
            shared = Counter(owners[word] for word in words if word in owners)
            if is_changed and shared:
                yield {old, max(shared, key=shared.__getitem__)}


def _own_words(names: list[str], entries: Named) -> dict[str, list[str]]:
    """The words that each of these settings has, and none of the others. A flag tells nothing."""
    words = {name: [*map(str.lower, _WORD.findall(_without_note(entries[name])))] for name in names}
    users = Counter(word for each in words.values() for word in set(each) - _FLAGS)
    return {name: [word for word in each if users[word] == 1] for name, each in words.items()}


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


def _entry(base: Entry | None, mine: Entry | None, new: Entry | None, keys: _Keys) -> list[Piece]:
    if mine and new:
        return _kept_by_both(base or _NOTHING, mine, new, keys)
    entry = mine or new or _NOTHING
    is_removed_option = entry.key in keys.removed and not keys.repeats(entry.key)
    if base is None and entry.kind == "setting" and is_removed_option:
        return [Clash("", entry.text, "")]
    if base is None or (base.kind, entry.kind) == ("setting", "default"):
        return [entry.text]
    if spaced(entry.text) == spaced(base.text):
        return []
    if new and base.kind == "default":  # the user only removed a comment
        return [new.text] if new.kind == "setting" else []
    return [Clash(base.text, mine.text if mine else "", new.text if new else "")]


def _kept_by_both(base: Entry, mine: Entry, new: Entry, keys: _Keys) -> list[Piece]:
    old, ours, theirs = base.text, mine.text, new.text
    if ours == old:
        return [theirs]
    if spaced(theirs) in (spaced(old), spaced(ours)):
        return [ours]
    clash: list[Piece] = [Clash(old, ours, theirs)]
    if mine.encloses:
        if base is _NOTHING and (mine.kind == "block" or mine.is_record):
            return clash  # each side wrote one of its own
        if len({base.key, mine.key, new.key}) == 3:
            return clash  # each side's values go with the name that it gave
        header = _line(base, mine, new) or Clash(base.lines, mine.lines, new.lines)
        closing = changed(base.closing, mine.closing, new.closing)
        return [header, *_children(base, mine, new, keys), closing]
    if spaced(ours) == spaced(old):
        return [theirs]
    # Where the release leaves a setting off, what it shows as the default is only a comment.
    if new.kind == "default" and {base.kind, mine.kind} == {"default", "setting"}:
        return [ours]
    if max(text.count("\n") for text in (old, ours, theirs)) > 1:
        return merge_long_value(old, ours, theirs, is_script=mine.key.startswith("Exec"))
    line = _line(base, mine, new)
    return [line] if line else clash


def _line(base: Entry, mine: Entry, new: Entry) -> str | None:
    """One side's setting or header with the other's note. None if both changed one of them."""
    versions = (base, mine, new)
    said = [spaced(_without_note(entry)) for entry in versions]
    if base is _NOTHING and mine.value == new.value:
        said[2] = said[1]  # both added it, and the user's spelling stays
    notes = [entry.note for entry in versions]
    if len(set(said)) == 3 or (len(set(notes)) == 3 and mine.note):
        return None
    source = new if said[1] == said[0] != said[2] else mine
    noted = new if new.note != base.note and mine.note in (base.note, "") else mine
    if source.note == noted.note:
        return source.lines
    return _without_note(source) + noted.lines[len(_without_note(noted)) :]


def _without_note(entry: Entry) -> str:
    return entry.lines.rstrip().removesuffix(entry.note).rstrip()
