"""Merge three trees entry by entry, in the user's layout."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from mosaic_install.merge.keyed import members
from mosaic_install.merge.keyed.comma_lists import merge_comma_list
from mosaic_install.merge.keyed.tree import Node, in_style_of, node_at, opened
from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.long_values import merge_long_value
from mosaic_install.merge.pieces import Clash, Piece, joined
from mosaic_install.text.data.identity import is_hook_group
from mosaic_install.text.data.spans import Span

_NOTHING = Node("", "", "")
_SCRIPT_KEYS = (*members.COMMAND_KEYS, "script", "shell", "commands")


class _Layout(NamedTuple):
    """How the user's file sets out the children of one map or list."""

    spacing: str  # the gap between two of them
    first_gap: str
    new_spacing: str  # the release's, which is changed to match
    commas: bool
    blank_lines_count: bool = False  # as after YAML's `|+`, whose value they are part of

    def indented(self, text: str) -> str:
        """The release's text, moved to the user's indentation."""
        old, new = self.new_spacing, self.spacing
        if old == new or "\n" not in old or re.search("\"{3}|'{3}", text):
            return text
        if "\n" not in new:
            return _on_one_line(text, new) if self.commas else text
        if self.commas and old != "\n" != new:  # between brackets, deeper levels can follow too
            scale = (len(new) - 1) / (len(old) - 1)
            return re.sub(r"(?<=\n)[ \t]+", lambda at: new[1] * round(len(at[0]) * scale), text)
        return re.sub(rf"{old}(?!\n)", new, text)

    def fitted(self, gap: str, first: bool) -> str:
        """A gap that suits the place where its entry now stands."""
        if gap.strip():
            return gap
        if first and not self.first_gap.strip():
            return self.first_gap
        return gap if "\n" in gap and "\n" in self.spacing else self.spacing


def _on_one_line(text: str, after_comma: str) -> str:
    """Bracketed text without its line breaks, unless a comment may need them."""
    if re.search(r"(?<!\S)(?:#|//)", text):
        return text
    tight = re.sub(r"(?<=[\[{])[ \t]*\n\s*|,?[ \t]*\n\s*(?=[\]}])", "", text)
    return re.sub(r"(?<=,)[ \t]*\n\s*", after_comma, tight)


def merge_by_key(texts: Sequence[str], spans: Sequence[Span]) -> list[Piece]:
    """Merge the base's, the user's and the release's text, given the outline of each."""
    above = [text[: span.start] for text, span in zip(texts, spans, strict=True)]
    below = [text[span.end :].removesuffix("\n") for text, span in zip(texts, spans, strict=True)]
    old, ours, theirs = map(node_at, texts, spans)
    body = _entry(old, ours, theirs, _Layout("", "", "", commas=False))
    return [*_comments(*above), *body, *_comments(*below), "\n"]


def _entry(base: Node, mine: Node, new: Node, layout: _Layout) -> list[Piece]:
    """The text of an entry that both sides have."""
    old, theirs = layout.indented(base.text), layout.indented(new.text)
    if new.text in (base.text, mine.text) or theirs == mine.text:
        return [mine.text]
    if mine.text in (base.text, old):
        return [theirs]
    if len({base.key, mine.key, new.key}) == 3:  # each side's values go with the name that it gave
        return [Clash(old, mine.text, theirs)]
    if (pieces := _container(base, mine, new)) is not None:
        return pieces
    if _alike(new, base) or _alike(new, mine):
        return [mine.text]
    if _alike(mine, base):
        return [theirs]
    if (merged := merge_comma_list(base, mine, new)) is not None:
        return [merged]
    if not type(base.data) is type(mine.data) is type(new.data):
        return [Clash(old, mine.text, theirs)]
    if mine.is_scalar:
        merge = partial(merge_long_value, is_script=mine.key.lower() in _SCRIPT_KEYS)
        return _by_line(old, mine.text, theirs, merge)
    return _by_line(old, mine.text, theirs)


def _container(base: Node, mine: Node, new: Node) -> list[Piece] | None:
    """Merge a map or list child by child. None if it has to be taken as a whole."""
    if mine.is_scalar or type(mine.data) is not type(new.data):
        return None
    if type(base.data) is not type(mine.data) and base.data:
        return None
    base, mine, new = map(opened, (base, mine, new))
    if mine.commas != new.commas:
        restyled = [in_style_of(mine, node) if node.children else node for node in (base, new)]
        if restyled[0] is None or restyled[1] is None or not new.children:
            return None
        base, new = restyled[0], restyled[1]
    sides = members.identify(base, mine, new)
    if sides is None:
        return None
    rows = _rows(mine, sides)
    if not rows and not mine.commas and not mine.table:
        return None
    first_gap = (mine.children or new.children or (_NOTHING,))[0].gap
    spacing = mine.spacing if mine.children else new.spacing
    layout = _Layout(spacing, first_gap, new.spacing, mine.commas, _keeps_blank_lines(mine))
    places = [{name: index for index, name in enumerate(side)} for side in sides]
    pieces = _comments(base.opening, mine.opening, new.opening)
    for index, (names, clashes) in enumerate(rows):
        comma = "," if mine.commas else ""
        last = comma if index + 1 < len(rows) or mine.last_comma else ""
        old, ours, theirs = (
            [side[name] for name in sorted(names & side.keys(), key=place.__getitem__)]
            for side, place in zip(sides, places, strict=True)
        )
        if clashes:
            runs = [_moved(old, layout), ours, _moved(theirs, layout)]
            pieces.append(Clash(*(_written(run, layout, not index, comma, last) for run in runs)))
        elif ours and theirs:
            was = old[0] if old else _NOTHING._replace(gap=layout.new_spacing)
            pieces += _child(was, ours[0], theirs[0], mine.is_list, layout, not index, last)
        else:
            pieces.append(_written(ours or _moved(theirs, layout), layout, not index, comma, last))
    if rows and mine.commas and not mine.children and len(mine.closing) == 1:
        return [*pieces, new.closing]  # the bracket of an empty list has no line of its own yet
    return pieces + _comments(base.closing, mine.closing, new.closing)


def _rows(parent: Node, sides: members.Members) -> list[tuple[set[str], bool]]:
    """The children that stay, in order: one name, or the names that clash together."""
    rows = []
    for names, clashes in members.rows(parent, sides):
        old, mine, new = (side.get(min(names)) for side in sides)
        if clashes or not old or (mine and new):
            rows.append((names, clashes))
        elif not _untouched(old, mine or new or old):
            rows.append((names, True))  # one side removed what the other changed
    return rows


def _child(
    base: Node, mine: Node, new: Node, in_list: bool, layout: _Layout, first: bool, comma: str
) -> list[Piece]:
    """A child that both sides have, with the comments above it and after it."""
    old, theirs = layout.indented(base.gap), layout.indented(new.gap)
    is_as_shipped = mine.gap == old and base.text and _margin(theirs) == _margin(old)
    takes_blank_lines = is_as_shipped and not layout.blank_lines_count
    gap: list[Piece] = [theirs] if takes_blank_lines else _comments(old, mine.gap, theirs)
    if (settled := joined(gap)) is not None:
        gap = [layout.fitted(settled, first)]
    # Each side added its own version of one item. Only a group of hooks can hold both.
    is_item = in_list or mine.is_table_item or members.launch_differently(mine, new)
    are_twins = is_item and not base.text and mine.data != new.data
    if are_twins and not is_hook_group(mine.data):
        text: list[Piece] = [Clash("", mine.text, layout.indented(new.text))]
    else:
        text = _entry(base, mine, new, layout)
    return [*gap, *text, comma, *_comments(base.note, mine.note, new.note)]


def _keeps_blank_lines(node: Node) -> bool:
    return bool(re.search(r"[|>]\d?\+", node.text))


def _margin(gap: str) -> str:
    """Its last line break, with the indentation after it."""
    return gap[gap.rfind("\n") :] if "\n" in gap else gap


def _moved(nodes: list[Node], layout: _Layout) -> list[Node]:
    return [n._replace(gap=layout.indented(n.gap), text=layout.indented(n.text)) for n in nodes]


def _written(nodes: list[Node], layout: _Layout, first: bool, comma: str, last: str) -> str:
    return "".join(
        layout.fitted(node.gap, first and not index)
        + node.text
        + (last if node is nodes[-1] else comma)
        + node.note
        for index, node in enumerate(nodes)
    )


def _comments(base: str, mine: str, new: str) -> list[Piece]:
    """Merge the text between entries, where white space alone is never a conflict."""
    old, ours, theirs = map(_bare, (base, mine, new))
    if theirs in (old, ours):
        return [mine]
    if ours == old:
        return [new]
    was, our_lines, their_lines = ({*map(_bare, text.split("\n"))} for text in (base, mine, new))
    if their_lines <= our_lines <= was:  # both only removed, and the release removed more
        return [new]
    return [mine] if our_lines <= their_lines <= was else _by_line(base, mine, new)


def _by_line(
    base: str, mine: str, new: str, merge: Callable[[str, str, str], list[Piece]] = merge_lines
) -> list[Piece]:
    """Merge by line three texts that stop short of their last line's end."""
    *pieces, last = (piece for piece in merge(f"{base}\n", f"{mine}\n", f"{new}\n") if piece)
    if isinstance(last, str):
        return [*pieces, last[:-1]]
    if all(last):
        return [*pieces, Clash(*(text[:-1] for text in last))]
    return [Clash(base, mine, new)]


def _untouched(base: Node, node: Node) -> bool:
    """Whether nothing is lost if an entry goes, along with the comments that it now has."""
    comments = (node.gap, base.gap), (node.note, base.note)
    same_data = (node.key, node.data) == (base.key, base.data)
    same = same_data and (_alike(node, base) or not re.search("#|/[/*]", node.text))
    return same and all(_bare(now) in _bare(was) for now, was in comments)


def _alike(a: Node, b: Node) -> bool:
    """Whether two entries differ in nothing but spacing and quotes."""
    return a.data == b.data and _bare(a.text) == _bare(b.text)


def _bare(text: str) -> str:
    return "".join(text.split()).replace('"', "").replace("'", "").replace(",", "")
