"""The matrix sets each key that a release takes away, and then looks for what became of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mosaic_install.authoring.matrix.scratch import Files
from mosaic_install.authoring.matrix.shipped import Shipments
from mosaic_install.authoring.matrix.trial import Trial
from mosaic_install.home.files import File, digest
from mosaic_install.merge.rekeying.finding import find, in_force
from mosaic_install.merge.rekeying.outline import Member, Outline
from mosaic_install.merge.rekeying.steps import keyed_part
from mosaic_install.release.manifest import Manifest
from mosaic_install.release.migrations import Step
from mosaic_install.release.release import Shipped
from mosaic_install.text.keys import Key, KeyStep, after_steps

_MINE = r"mine-value-[0-9a-f]{8}"


class _Way(NamedTuple):
    """Where a file of an earlier release ends up, and its key steps on the way."""

    path: str
    steps: list[KeyStep]


def with_own_values(
    files: Files,
    releases: Sequence[Mapping[str, Shipped]],
    manifest: Manifest,
    steps: Sequence[Step],
) -> Files:
    """Give the user's own value to each shipped key that a step names, or that is now gone."""
    edited = dict(files)
    for path, file in files.items():
        way, form = _way(path, steps), manifest.format_of(path)
        new = releases[-1].get(way.path)
        olds = {each[path].blob for each in releases if path in each} - {new and new.blob}
        if not (new and olds and new.rule.owner == "seeded"):
            continue
        mine, theirs = keyed_part(file.data, form), keyed_part(new.blob.read(), form).outline
        shipped = [outline for old in olds if (outline := keyed_part(old.read(), form).outline)]
        if not (mine.outline and theirs):
            continue
        text = mine.outline.text
        for key, member in reversed(list(_leaves(mine.outline.root))):
            is_going = not find(theirs, key) or after_steps(key, way.steps) != key
            if is_going and any(find(outline, key) for outline in shipped):
                value = f"mine-value-{digest(repr((key, member.start)).encode())[:8]}"
                text = text[: member.start] + _set(mine.outline, member, value) + text[member.end :]
        edited[path] = File(mine.holding(mine.outline.edited(text)), file.mode)
    return edited


def values_follow(trial: Trial, shipments: Shipments) -> Iterator[str]:
    for path, key, value, way in _own_values(trial, shipments):
        after, form = trial.after.get(way.path), shipments.manifest.format_of(way.path)
        outline = keyed_part(after.data, form).outline if after else None
        # A home may have had the first steps already.
        ends = {after_steps(key, way.steps[start:]) for start in range(len(way.steps) + 1)}
        if not ends - {key} or way.path in trial.open:
            continue
        holders = (
            found.member
            for end in ends
            if outline and end and (end != key or _is_shipped(shipments, way.path, key))
            for found in in_force(outline, end)
        )
        has_gone = None in ends and outline and value not in outline.root.values()
        if not has_gone and not any(value in member.values() for member in holders):
            yield f"The user's value of {'.'.join(key)} in {path} did not follow its steps."


def without_steps(trial: Trial, shipments: Shipments) -> list[tuple[str, str]]:
    """Each file and key that the user set, that the release lacks, and that no step is about."""
    found = (
        (path, ".".join(key))
        for path, key, _, way in _own_values(trial, shipments)
        if all(after_steps(key, [step]) == key for step in way.steps)
    )
    return list(dict.fromkeys(found))


def _is_shipped(shipments: Shipments, path: str, key: Key) -> bool:
    data = shipments.current[path].blob.read()
    outline = keyed_part(data, shipments.manifest.format_of(path)).outline
    return bool(outline and find(outline, key))


def _own_values(trial: Trial, shipments: Shipments) -> Iterator[tuple[str, Key, str, _Way]]:
    for path, file in trial.before.items():
        if re.search(_MINE.encode(), file.data):
            outline = keyed_part(file.data, shipments.manifest.format_of(path)).outline
            for key, member in _leaves(outline.root) if outline else ():
                for value in filter(re.compile(_MINE).fullmatch, member.values()):
                    yield path, key, value, _way(path, shipments.steps)


def _way(path: str, steps: Sequence[Step]) -> _Way:
    taken = []
    for step in steps:
        if step.keys and step.old == path:
            taken.append(step.keys)
        elif step.do == "move":
            path = step.follow(path) or path
    return _Way(path, taken)


def _leaves(parent: Member, key: Key = ()) -> Iterator[tuple[Key, Member]]:
    """Each member that has a value. A block goes by its first word, as it may in a step."""
    for child in parent.children:
        inner = key + (child.aliases[-1:] or child.key)
        if any(each.key or each.children for each in child.children):
            yield from _leaves(child, inner)
        elif child.key and child.kind in ("value", "default", "list"):
            yield inner, child


def _set(outline: Outline, member: Member, value: str) -> str:
    """A member's text with another value."""
    start = member.key_start if member.kind == "default" else member.start
    key, tail = outline.text[start : member.key_end], outline.text[member.key_end : member.end]
    if outline.dialect:
        sign = re.match(r"[ \t]*[=:]?[ \t]*", tail)
        return f"{key}{(sign and sign[0]) or ' '}{value}{';' * (outline.syntax == 'nginx')}"
    written = f'["{value}"]' if member.kind == "list" else f'"{value}"'
    return f"{key}{' =' if outline.syntax == 'toml' else ':'} {written}"
