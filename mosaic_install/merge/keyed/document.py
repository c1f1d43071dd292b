"""Merge a JSON, TOML or YAML file, and let its parser check every result."""

from importlib import import_module
from typing import Any

from mosaic_install.merge.keyed import checks
from mosaic_install.merge.pieces import Clash, Piece, joined, taking, whole_lines

_UNREADABLE = object()


def merge_document(base: str, mine: str, new: str, syntax: str, plain: list[Piece]) -> list[Piece]:
    """`plain`, the merge by lines, if it is clean and right; else the merge by key."""
    data = [_data(side, syntax) for side in (base, mine, new)]
    clean = joined(plain) is not None
    if not mine or not new:
        return plain
    if _UNREADABLE in data[1:]:
        return plain if clean else _as_text(base, mine, new, plain)

    def sound(pieces: list[Piece], *rules: checks.Rule) -> bool:
        if (result := joined(pieces)) is None:
            picks = ("".join(taking(side, pieces)) for side in ("mine", "new"))
            return all(finish(picked, mine, new, syntax) is not None for picked in picks)
        merged = _data(result, syntax)
        return merged is not _UNREADABLE and checks.hold(rules, (*data, merged))

    if clean and sound(plain, checks.doubles_no_item, checks.keeps_a_new_key):
        return plain
    pieces = _by_key(base, mine, new, syntax) if data[0] is not _UNREADABLE else None
    if pieces and sound(pieces, checks.doubles_no_item, checks.follows_the_change):
        return pieces
    return plain if not clean and sound(plain) else whole_lines([Clash(base, mine, new)])


def finish(picked: str, mine: str, new: str, syntax: str) -> str | None:
    """The text after picking sides, or None if it does not parse although both sides do."""
    if syntax == "json" and _reader(syntax).without_trailing_commas(mine) == mine:
        picked = _reader(syntax).without_trailing_commas(picked)
    if _data(picked, syntax) is not _UNREADABLE:
        return picked
    return picked if _UNREADABLE in (_data(mine, syntax), _data(new, syntax)) else None


def _by_key(base: str, mine: str, new: str, syntax: str) -> list[Piece] | None:
    from mosaic_install.merge.keyed.by_key import merge_by_key

    try:
        pieces = whole_lines(merge_by_key(base, mine, new, _reader(syntax).outline))
    except (ValueError, RecursionError):
        return None
    return None if checks.doubles_a_comment(base, mine, new, pieces) else pieces


def _as_text(base: str, mine: str, new: str, plain: list[Piece]) -> list[Piece]:
    """A file that does not parse, such as a template, merges as a code fence does."""
    from mosaic_install.merge.prose.weave import weave_lines

    pieces = weave_lines(base, mine, new)
    return plain if joined(pieces) is None else pieces


def _reader(syntax: str) -> Any:
    """A module with `load(text)` and `outline(text)`, which raise ValueError on bad text."""
    return import_module(f"mosaic_install.merge.keyed.read_{syntax}")


def _data(text: str, syntax: str) -> object:
    try:
        return _reader(syntax).load(text)
    except (ValueError, RecursionError):
        return _UNREADABLE
