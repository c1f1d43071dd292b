"""A file that merges by key, as the entries that a framework or the user can hold in it."""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import NamedTuple

from mosaic_install.merge.keyed.members import is_positional
from mosaic_install.merge.keyed.tree import Node, node_at, opened
from mosaic_install.text.data.identity import identity, is_hook_group, respelled
from mosaic_install.text.data.reading import read_data, syntax
from mosaic_install.text.data.spans import Data, fingerprint
from mosaic_install.text.formats import Format
from mosaic_install.text.settings.entries import Entry
from mosaic_install.text.settings.reading import read_settings

Slot = tuple[str, ...]


class Holding(NamedTuple):
    """A setting, a list item, or a record that means something only as a whole."""

    slot: Slot
    value: str
    """Empty for a map or list with nothing in it."""


Wanted = Callable[[Holding], bool]


def holdings(text: str, form: Format) -> set[Holding] | None:
    """None if the text does not parse."""
    found: set[Holding] = set()

    def collect(holding: Holding) -> bool:
        found.add(holding)
        return True

    return None if keeping(text, form, collect) is None else found


def has_commands(text: str, form: Format) -> bool:
    """Whether a file may be a harness's, with a `command` for a hook, server or status line."""

    def has_one(data: Data) -> bool:
        if isinstance(data, dict):
            return isinstance(data.get("command"), str) or any(map(has_one, data.values()))
        return isinstance(data, list) and any(map(has_one, data))

    document = read_data(text, form) if form.name in ("json", "toml") else None
    return document is not None and has_one(document.data)


def without_filled(held: Set[Holding]) -> set[Holding]:
    """Less each empty map or list in which another of these entries lies."""
    filled = _containers(held)
    return {each for each in held if each.value or each.slot not in filled}


def competes_with(held: Set[Holding]) -> Wanted:
    """Tells whether an entry wants the place of one of these, as `a: 1` wants that of `a.b: 2`."""
    slots, containers = {each.slot for each in held}, _containers(held)
    values = {each.slot for each in held if each.value}

    def competes(entry: Holding) -> bool:
        if entry.slot in slots or (entry.value and entry.slot in containers):
            return True
        return not values.isdisjoint(_containers([entry]))

    return competes


def _containers(held: Iterable[Holding]) -> set[Slot]:
    return {slot[:end] for slot, _ in held for end in range(1, len(slot))}


def keeping(text: str, form: Format, is_wanted: Wanted) -> str | None:
    """A text with only some of its entries, and without the maps and lists that this empties.

    It is "" when nothing is left, and None when the text does not parse.
    """
    if not text.strip():
        return ""
    text = text.removesuffix("\n") + "\n"
    if form.kind == "settings":
        root = read_settings(text, form)
        return None if root is None else _of_settings(root.children, (), is_wanted)
    document = read_data(text, form)
    if document is None or document.is_stream or isinstance(document.data, str):
        return None
    top = opened(node_at(text, document.root))
    body = _of_container(top, (), is_wanted)
    return text[: document.root.start] + body + text[document.root.end :] if body else ""


def empty_like(text: str, form: Format) -> str:
    """A file of the same kind with nothing in it."""
    if form.kind != "data" or syntax(text, form) != "json":
        return ""
    document = read_data(text, form)
    return "[]\n" if document and isinstance(document.data, list) else "{}\n"


def without_frame(text: str, form: Format) -> str:
    """Less the comments above all of a data file's entries, and below them."""
    document = read_data(text, form) if form.kind == "data" else None
    if document is None or not document.comments:
        return text
    line_start = text.rfind("\n", 0, document.root.start) + 1
    last_line_rest = text[document.root.end :].partition("\n")[0]
    return f"{text[line_start : document.root.end]}{last_line_rest}\n"


def may_have_comments(text: str, form: Format) -> bool:
    document = read_data(text, form) if form.kind == "data" else None
    return document is None or bool(document.comments)


def _of_container(node: Node, address: Slot, is_wanted: Wanted) -> str | None:
    is_group = is_hook_group(node.data)
    kept = []
    for child in node.children:
        is_label = is_group and child.key == "matcher"
        text = child.text if is_label else _of_child(node, opened(child), address, is_wanted)
        if text:
            kept.append((child._replace(text=text), is_label))
    if all(is_label for _, is_label in kept):
        return None
    children = [child for child, _ in kept]
    if not children[0].gap.strip():
        children[0] = children[0]._replace(gap=node.children[0].gap)
    commas = ["," if node.commas else ""] * len(children)
    if not node.last_comma:
        commas[-1] = ""
    rows = (c.gap + c.text + comma + c.note for c, comma in zip(children, commas, strict=True))
    return node.opening + "".join(rows) + node.closing


def _of_child(parent: Node, child: Node, address: Slot, is_wanted: Wanted) -> str | None:
    data = respelled(child.data) if isinstance(child.data, str) else child.data
    value, name = fingerprint(data), child.key
    is_item = parent.is_list or child.is_table_item
    if is_item:
        name = f"{name}- {identity(parent.key, child.data) or value}"
    if not child.children and not child.is_scalar:
        value = ""  # an empty map or list
    elif is_hook_group(child.data) or not (is_item or _is_one_value(child)):
        return _of_container(child, (*address, name), is_wanted)
    return child.text if is_wanted(Holding((*address, name), value)) else None


def _is_one_value(node: Node) -> bool:
    """Half of a command line, or of a server's description, is of no use to anyone."""
    if isinstance(node.data, dict):
        return any(isinstance(node.data.get(key), str) for key in ("command", "url"))
    return node.is_scalar or is_positional(node)


def _of_settings(entries: Sequence[Entry], address: Slot, is_wanted: Wanted) -> str:
    """The comments above a setting, up to a blank line, go with it."""
    kept, above = "", ""
    for entry in entries:
        if entry.encloses:
            inner = _of_settings(entry.children, (*address, entry.name), is_wanted)
            text = entry.lines + inner + entry.closing if inner else ""
        elif entry.kind == "setting":
            text = entry.lines if is_wanted(Holding((*address, entry.key), entry.value)) else ""
        else:
            above = above + entry.lines if entry.lines.strip() else entry.lines
            continue
        kept += above + text if text else ""
        above = ""
    return kept
