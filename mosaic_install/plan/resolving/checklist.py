"""The checklist for a legacy home: its unreviewed text and leftovers, by group and by section."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mosaic_install.home.checklist import Listed
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.addresses import Placed
from mosaic_install.plan.lifting.unreviewed import explaining, unreviewed
from mosaic_install.text.encoding import decode, readable
from mosaic_install.text.markdown import Block

_LEFTOVERS = "Leftovers of the old layout"


class Point(NamedTuple):
    """One thing to keep or drop."""

    file: Listed
    rule: Placed | None = None
    """None for the whole file."""


class Section(NamedTuple):
    title: str
    points: list[Point]


class Group(NamedTuple):
    title: str
    advice: str
    sections: list[Section]


def groups(draft: Draft, files: Sequence[Listed]) -> list[Group]:
    """What is likeliest to be the user's comes first, and the leftovers last."""
    found: dict[tuple[int, str, str], dict[str, list[Point]]] = {}
    for file in sorted(files, key=lambda file: file.origin):
        for group, section, point in _placed_points(draft, file):
            found.setdefault(group, {}).setdefault(section, []).append(point)
    return [
        Group(title, advice, [Section(*each) for each in found[rank, title, advice].items()])
        for rank, title, advice in sorted(found)
    ]


def numbered(all_groups: Sequence[Group]) -> Iterator[tuple[str, Point]]:
    """Each point under its number: that of its group, of its section, and its own."""
    for first, group in enumerate(all_groups, 1):
        for second, section in enumerate(group.sections, 1):
            for third, point in enumerate(section.points, 1):
                yield f"{first}.{second}.{third}", point


def overrides_for(draft: Draft, file: Listed) -> str | None:
    """Where the kept rules of a parked file go."""
    entry = draft.installed().files.get(file.belongs_at or "")
    return entry.overrides if entry and file.kind == "parked" else None


def rules_of(draft: Draft, file: Listed, *more: str) -> tuple[list[Block], list[Placed]]:
    """A parked file's blocks, and its rules that neither the release nor `more` texts explain."""
    text = readable(draft.data(file.path) or b"", file.path)
    return unreviewed(text, [*explaining(draft, draft.parked_notes()[file.path]), *more])


def _placed_points(draft: Draft, file: Listed) -> Iterator[tuple[tuple[int, str, str], str, Point]]:
    """A file's points, each with its group's rank, title and advice, and its section's title."""
    top, slash, _ = file.origin.partition("/")
    advice = "Old text, and perhaps yours among it. What you keep becomes your own."
    old_text = (2 if slash else 1, top + slash, advice)
    rules = rules_of(draft, file)[1] if overrides_for(draft, file) else []
    if file.kind == "stranded":
        yield old_text, file.origin, Point(file)
    elif not rules:
        advice = "The framework no longer reads these. What you keep stays as your own."
        yield (3, _LEFTOVERS, advice), top + slash, Point(file)
    added = _added(draft, file) if rules else set()
    for rule in rules:
        headings = [heading.title for heading in rule.headings if heading.level > 1]
        section = " > ".join((file.origin, *headings))
        if rule.block in added:
            advice = "The pristine copies lack these. You wrote them, or an older release did."
            yield (0, "Probably yours", advice), section, Point(file, rule)
        else:
            yield old_text, section, Point(file, rule)


def _added(draft: Draft, file: Listed) -> set[Block]:
    """The rules that a file has and its pristine copy lacks, while the home has that copy."""
    legacy = draft.manifest.legacy
    copy = legacy.defaults + file.origin if legacy and legacy.defaults else None
    if not (copy and draft.has(copy)):
        return set()
    _, rules = rules_of(draft, file, decode(draft.data(copy) or b"") or "")
    return {rule.block for rule in rules}
