"""Follow sections that one side moved, by making the same moves in the other two versions."""

from collections import Counter
from typing import NamedTuple

from mosaic_install.merge.diff import kept
from mosaic_install.text.passages import passages, with_titles


class _Section(NamedTuple):
    """A heading and the text down to the next one, of any level."""

    name: str
    level: int
    text: str


def follow_moved_sections(base: str, mine: str, new: str) -> tuple[str, str, str]:
    """The three texts with their sections in one order, or as they were if that is in doubt."""
    outlines = {tuple(each.heading for each in passages(text)) for text in (base, mine, new)}
    if len(outlines) == 1:
        return base, mine, new
    old = _sections(base)
    ours, theirs = _renamed(_sections(mine), old), _renamed(_sections(new), old)
    i_moved, they_moved = _has_moves(old, ours), _has_moves(old, theirs)
    if i_moved != they_moved:
        mover, other = (ours, theirs) if i_moved else (theirs, ours)
        moved_base, moved_other = _arranged(old, mover), _arranged(other, mover)
        if moved_base and moved_other:
            return (moved_base, mine, moved_other) if i_moved else (moved_base, moved_other, new)
    return base, mine, new


def _sections(text: str) -> list[_Section]:
    """A section is named by its title, and by those above it too if the title is repeated."""
    found = passages(text)
    counts = Counter(passage.title for passage in found)
    sections = [_Section("", 0, "".join(passage.body for passage in found if not passage.level))]
    for titles, passage in with_titles(found):
        if passage.level:
            name = "\n".join(titles) if counts[passage.title] > 1 else passage.title
            sections.append(_Section(f"#{name}", passage.level, passage.heading + passage.body))
    return sections


def _renamed(side: list[_Section], base: list[_Section]) -> list[_Section]:
    """Give its old name to each section that has a new title over most of its old lines."""
    names, old_names = {s.name for s in side}, {s.name for s in base}
    lost = {s.name: _body(s) for s in base if s.name not in names}
    if not lost:
        return side
    owners = {line: name for name, body in lost.items() for line in body}
    result = []
    for section in side:
        body = set() if section.name in old_names else _body(section)
        if old_lines := body & owners.keys():
            ((name, shared),) = Counter(map(owners.__getitem__, old_lines)).most_common(1)
            if name in lost and 2 * shared > max(len(body), len(lost[name])):
                section = section._replace(name=name)
                del lost[name]
        result.append(section)
    return result


def _body(section: _Section) -> set[str]:
    return {line for line in section.text.split("\n")[1:] if line.strip()}


def _has_moves(base: list[_Section], side: list[_Section]) -> bool:
    old, new = [s.name for s in base], [s.name for s in side]
    return len(kept(old, new)) < (Counter(old) & Counter(new)).total()


def _arranged(sections: list[_Section], mover: list[_Section]) -> str | None:
    """The text in the mover's order. A section that the mover lacks follows the one above it."""
    rank = {section.name: index for index, section in enumerate(mover)}
    if len(rank) < len(mover) or len({s.name for s in sections}) < len(sections):
        return None
    ranks, above = {}, 0
    for section in sections:
        above = ranks[section.name] = rank.get(section.name, above)
    result = sorted(sections, key=lambda section: ranks[section.name])
    before, after = _parents(sections), _parents(result)
    if any(before[name] != after[name] for name in before if name not in rank):
        return None
    # Blank lines stay where they were, or the last section would bring its lack of them along.
    return "".join(
        section.text.rstrip("\n") + place.text[len(place.text.rstrip("\n")) :]
        for section, place in zip(result, sections, strict=True)
    )


def _parents(sections: list[_Section]) -> dict[str, str]:
    parents, enclosing = {}, [sections[0]]
    for section in sections[1:]:
        enclosing = [outer for outer in enclosing if outer.level < section.level]
        parents[section.name] = enclosing[-1].name
        enclosing.append(section)
    return parents
