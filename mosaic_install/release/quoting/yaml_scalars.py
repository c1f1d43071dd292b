"""Answers in YAML and front matter. A scalar that cannot hold one gets double quotes."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from mosaic_install.release.quoting.commands import for_commands
from mosaic_install.release.quoting.holes import (
    Hole,
    Holes,
    in_double_quotes,
    is_as_meant,
    on_one_line,
)
from mosaic_install.release.quoting.other import in_lines

_RESOLVER: Any = yaml.resolver.Resolver()
_NUMBER_OR_TRUTH = r"true|false|0|-?[1-9][0-9]*|-?(?:0|[1-9][0-9]*)\.(?:0|[0-9]*[1-9])"
"""Those that read back as they were typed, unlike `1.10`, `007` and `no`."""
_NUMBER_IN_YAML_1_2 = r"0o[0-7]+|[-+]?(?:\.[0-9]+|[0-9]+\.?[0-9]*)(?:[eE][-+]?[0-9]+)?"


def in_front_matter(text: str, holes: Holes) -> str:
    """Harnesses take values that are not YAML, so one such must not spoil the other entries."""
    entries = [text] if _events(text) else re.split(r"(?m)^(?=[\w.-]+:\s)", text)
    return "".join(in_yaml(entry, holes) for entry in entries)


def in_yaml(text: str, holes: Holes) -> str:
    events = _events(text) if holes.pattern.search(text) else None
    if events is None:
        return in_lines(text, holes, in_double_quotes)
    holes = for_commands(_tree(iter(events)), holes)
    meant = _kinds_and_values(events)

    def reads_as_meant(holes: Holes) -> bool:
        found = _events(_filled(text, events, holes)) or []
        return is_as_meant(meant, _kinds_and_values(found), holes)

    if not any(hole.is_code for hole in holes.within(text)):
        holes.read_back(text, reads_as_meant, "at its place in the YAML")
    return _filled(text, events, holes)


def _filled(text: str, events: list[Any], holes: Holes) -> str:
    parts, at, in_flow = [], 0, [False]
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            in_flow.append(bool(event.flow_style))
        elif isinstance(event, yaml.CollectionEndEvent):
            in_flow.pop()
        elif isinstance(event, yaml.ScalarEvent) and holes.pattern.search(event.value):
            assert event.start_mark and event.end_mark
            start, end = event.start_mark.index, event.end_mark.index
            parts.append(holes.fill(text[at:start], on_one_line))  # which is in a comment
            parts.append(_scalar(text[start:end], event, holes, in_flow[-1]))
            at = end
    return "".join(parts) + holes.fill(text[at:], on_one_line)


def _scalar(written: str, event: Any, holes: Holes, in_flow: bool) -> str:
    """In the author's style if that reads back right."""
    if event.style == '"':
        return holes.fill(written, in_double_quotes)
    value, inside = holes.fill(event.value), holes.within(written)
    if event.style in ("|", ">"):
        attempt = "".join(_block_line(line, holes) for line in written.splitlines(keepends=True))
    elif event.style == "'":
        attempt = holes.fill(written, lambda hole: hole.value.replace("'", "''"))
    else:
        attempt = holes.fill(written)
    if any(hole.is_code for hole in inside):
        return attempt
    sample = _events(f"[{attempt}]" if in_flow else f"- {attempt}") or []
    found = [each.value for each in sample if isinstance(each, yaml.ScalarEvent)]
    is_one_scalar = found == [value] and len(sample) == 7  # a stream, a document and a list
    if is_one_scalar and (event.style or event.tag or _keeps_type(value, event.value, holes)):
        return attempt
    properties = re.match(r"(?:[&!]\S*\s+)*", written)
    assert properties
    line_ends = written[len(written.rstrip()) :]
    return f'{properties[0]}"{in_double_quotes(Hole("", value))}"{line_ends}'


def _block_line(line: str, holes: Holes) -> str:
    margin = line[: len(line) - len(line.lstrip(" "))]
    return holes.fill(line, lambda hole: hole.value.replace("\n", f"\n{margin}"))


def _keeps_type(value: str, shape: str, holes: Holes) -> bool:
    """Whether a plain scalar is text, or a value of the type that the default shows is meant."""
    example = holes.fill(shape, lambda hole: hole.default or "")
    is_typed_like_default = bool(value and example) and _type(value) == _type(example)
    is_exact = bool(re.fullmatch(_NUMBER_OR_TRUTH, value))
    return _type(value) == "str" or is_typed_like_default or is_exact


def _type(plain: str) -> str:
    tag: str = _RESOLVER.resolve(yaml.ScalarNode, plain, (True, False)).rpartition(":")[2]
    return "number" if tag in ("int", "float") or re.fullmatch(_NUMBER_IN_YAML_1_2, plain) else tag


def _events(text: str) -> list[Any] | None:
    try:
        return list(yaml.parse(text, yaml.BaseLoader))
    except yaml.YAMLError:
        return None


def _kinds_and_values(events: list[Any]) -> list[Any]:
    return [[type(event).__name__, getattr(event, "value", "")] for event in events]


def _tree(events: Iterator[Any], is_map: bool = False) -> Any:
    """The scalars in their maps and lists. No alias is followed, so it is as small as the text."""
    items: list[Any] = []
    for event in events:
        if isinstance(event, yaml.CollectionEndEvent):
            break
        if isinstance(event, yaml.CollectionStartEvent):
            items.append(_tree(events, isinstance(event, yaml.MappingStartEvent)))
        elif isinstance(event, yaml.NodeEvent):
            items.append(getattr(event, "value", None))
    return dict(zip(map(str, items[::2]), items[1::2], strict=True)) if is_map else items
