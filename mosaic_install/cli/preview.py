"""What a release brings, told to a person. The release's words pass through `plain`."""

from collections.abc import Iterator, Mapping, Sequence
from posixpath import basename

from mosaic_install.cli.naming import by_folder, first_few, grouped
from mosaic_install.cli.screen import Part, height
from mosaic_install.cli.terminal import clip, count, fold, paint, plain, series
from mosaic_install.results.preview import ChangelogEntry, Group, HiddenText, Preview, Runnable

_STARTS_ITSELF = ("hook", "server")
"""Nothing has to call these, so even the shortest report quotes them."""
_KINDS = (*_STARTS_ITSELF, "permission", "command", "script")
"""What a setting starts comes before the scripts, which something has to call."""
_COMING_AND_GOING = ("new", "removed", "renamed")
_LINE = 50
"""The room for names beside a label and a count."""
_ROOM_IN_A_REAL_RUN = {"script": _LINE, "permission": 4 * _LINE}
"""A pack may have one of these for each of its skills, so even a real run counts them by folder."""
_INDENT = 13


def warnings(preview: Preview, dry_run: bool, first_install: bool) -> Iterator[Part]:
    """A real run cannot be repeated with --verbose, so it names each file that has to be read."""
    width = _LINE if dry_run else None
    hidden = preview.hidden_unicode
    yield Part("Hidden Unicode", [map(_hidden, hidden), _hidden_files(hidden, width)], "red")
    can_run = sorted(preview.can_run, key=lambda each: _KINDS.index(each.kind))
    settings = list(_counted(can_run, _KINDS[:-1], width))
    # Where every file is new, a folder's name tells what to read.
    counts = list(_counted(can_run, _STARTS_ITSELF, _LINE if first_install else width))
    # Quoting what many files share can be shorter than naming them.
    forms = [_quoted(can_run, None), settings, min(settings, counts, key=height)]
    yield Part("Can now run", forms, "yellow")


def news(preview: Preview) -> Iterator[Part]:
    entries = preview.changelog
    forms = [*(_changelog(entries, most) for most in (None, 12, 6, 3)), _versions(entries)]
    yield Part("Changelog", forms, vital=False)
    skills = [group for group in preview.summary if group.kind == "skill"]
    if any(skill.change in _COMING_AND_GOING for skill in skills):
        by_change = _by_change(skills)
        forms = [_skills(by_change, width) for width in (None, 3 * _LINE, _LINE)]
        counts = (f"{len(names)} {change}" for change, names in by_change.items())
        yield Part("Skills", [*forms, [series("  ", counts, 2)], ()], vital=False)


def _hidden(hidden: HiddenText) -> str:
    lines = "line" if len(hidden.lines) == 1 else "lines"
    numbers = ", ".join(first_few(list(map(str, hidden.lines)), _LINE))
    start = f"  {plain(hidden.path)}, {lines} {numbers}: "
    return series(start, first_few(hidden.characters, _LINE), 4)


def _hidden_files(hidden: Sequence[HiddenText], width: int | None) -> Iterator[str]:
    if paths := [each.path for each in hidden]:
        names = by_folder(paths, width) if width else paths
        yield series(f"  {count(len(paths), 'file')}: ", names, 4)


def _quoted(can_run: Sequence[Runnable], width: int | None) -> Iterator[str]:
    """Files with the same settings share them. With no `width`, each file has a line.

    A command is never cut short, since its end may be what matters.
    """
    settings = (each for each in can_run if each.key is not None)
    files = grouped(settings, lambda each: (each.kind, each.path))
    texts = {file: tuple(f"{e.key}: {e.detail}" for e in held) for file, held in files.items()}
    for (kind, shared), alike in grouped(files, lambda file: (file[0], texts[file])).items():
        paths = [path for _, path in alike]
        if width:
            yield series(_label(kind), by_folder(paths, width), _INDENT)
        else:
            yield from (_label(kind) + plain(path) for path in paths)
        for text in shared:
            yield from fold(text, " " * _INDENT, " " * (_INDENT + 2))
    for script in (each for each in can_run if each.key is None):
        yield f"{_label(script.kind)}{plain(script.path)} ({script.detail})"


def _label(kind: str) -> str:
    return f"  {kind}".ljust(_INDENT)


def _counted(
    can_run: Sequence[Runnable], quoted: Sequence[str], width: int | None
) -> Iterator[str]:
    yield from _quoted([each for each in can_run if each.kind in quoted], 3 * _LINE)
    for kind, alike in grouped(can_run, lambda each: each.kind).items():
        if kind not in quoted:
            paths = list(dict.fromkeys(each.path for each in alike))
            room = width or _ROOM_IN_A_REAL_RUN.get(kind)
            names = by_folder(paths, room) if room else paths
            spread = f" in {len(paths)} files" if 1 < len(paths) < len(alike) else ""
            yield series(f"  {count(len(alike), kind)}{spread}: ", names, 4)


def _changelog(entries: Sequence[ChangelogEntry], most: int | None) -> Iterator[str]:
    """`most` lines of text in all. The bar marks words that are the release's, not mosaic's."""
    room = None if most is None else most // max(len(entries), 1)
    owners = _owners(entries)
    for entry in entries:
        lines = [line for line in entry.text.split("\n") if line.strip()]
        title = fold(owners[entry.framework] + entry.title, "  | ", "  | ")
        yield from (paint(line, bold=True) for line in title)
        for line in lines[:room]:
            yield from fold(line, "  |   ", "  |     ") if room is None else [clip(f"  |   {line}")]
        if room is not None and lines[room:]:
            yield plain(f"      and {count(len(lines) - room, 'more line')} in {entry.file}")


def _versions(entries: Sequence[ChangelogEntry]) -> Iterator[str]:
    owners = _owners(entries)
    for (name, file), alike in grouped(entries, lambda each: (each.framework, each.file)).items():
        versions = first_few([entry.version for entry in alike], _LINE)
        yield series(plain(f"  {owners[name]}{file} has "), versions, 4)


def _owners(entries: Sequence[ChangelogEntry]) -> dict[str | None, str]:
    """What goes before each framework's entries: its name, unless it is the only one."""
    names = {entry.framework for entry in entries}
    return {name: f"{name}: " if len(names) > 1 else "" for name in names}


def _by_change(skills: Sequence[Group]) -> dict[str, list[str]]:
    """The skills' names. One that leaves a folder and comes to another has only changed."""
    names: dict[str, list[str]] = {change: [] for change in (*_COMING_AND_GOING, "changed")}
    touched = (skill for skill in skills if skill.change != "kept")
    for name, alike in grouped(touched, lambda skill: basename(skill.folder)).items():
        change, former = alike[0].change, alike[0].former
        if any(each.change != change for each in alike):
            change, former = "changed", None
        names[change].append(f"{basename(former)} -> {name}" if former else name)
    return {change: found for change, found in names.items() if found}


def _skills(by_change: Mapping[str, Sequence[str]], width: int | None) -> Iterator[str]:
    for change, names in by_change.items():
        yield series(f"  {len(names)} {change}: ", first_few(names, width) if width else names, 4)
