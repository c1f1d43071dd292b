"""Merge a settings file section by section and setting by setting."""

from collections.abc import Callable
from typing import NamedTuple

from mosaic_install.merge import order
from mosaic_install.merge.long_values import merge_long_value
from mosaic_install.merge.pieces import Clash, Piece, changed, joined
from mosaic_install.merge.settings.orphans import orphans
from mosaic_install.merge.settings.pairing import named, spaced
from mosaic_install.merge.settings.rivals import find_rivals
from mosaic_install.merge.settings.stanzas import told_apart
from mosaic_install.text.formats import Format
from mosaic_install.text.settings.dialects import DIALECTS, Dialect
from mosaic_install.text.settings.entries import Entry, walk
from mosaic_install.text.settings.heads import has_head
from mosaic_install.text.settings.reading import read_settings
from mosaic_install.text.settings.repeats import repeatable_keys

_NOTHING = Entry("comment", "")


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
    rivals = find_rivals(sides, entries, keys.dialect, keys.repeats)
    if keys.dialect.has_blocks and mine.kind == "block":
        rivals += orphans(was, ours, theirs)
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
    said = [spaced(entry.without_note) for entry in versions]
    if base is _NOTHING and mine.value == new.value:
        said[2] = said[1]  # both added it, and the user's spelling stays
    notes = [entry.note for entry in versions]
    if len(set(said)) == 3 or (len(set(notes)) == 3 and mine.note):
        return None
    source = new if said[1] == said[0] != said[2] else mine
    noted = new if new.note != base.note and mine.note in (base.note, "") else mine
    if source.note == noted.note:
        return source.lines
    return source.without_note + noted.lines[len(noted.without_note) :]
