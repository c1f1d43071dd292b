"""What a release brings, told to a person. The release's words pass through `plain`."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from mosaic_install.cli.terminal import count, paint, plain
from mosaic_install.results.preview import ChangelogEntry, Group, HiddenText, Preview, Runnable

_MOST_CHANGELOG_LINES = 60
_MOST_NAMED = 8
_FEW_FILES = 5
"""So few files are their own summary."""

Tally = Callable[[Mapping[str, int]], str]
"""Puts the number of files for each action into words."""


def told(preview: Preview, tally: Tally) -> Iterator[str]:
    if hidden := preview.hidden_unicode:
        yield from ("", paint("Hidden Unicode", "red", bold=True), *map(_hidden, hidden))
    # What a setting starts by itself comes before the scripts, which something has to call.
    if can_run := sorted(preview.can_run, key=lambda each: each.kind == "script"):
        yield from ("", paint("Can now run", "yellow", bold=True), *map(_runnable, can_run))
    if preview.changelog:
        yield from ("", paint("Changelog", bold=True), *_changelog(preview.changelog))
    yield from _summary(preview.summary, tally)


def _summary(groups: Sequence[Group], tally: Tally) -> Iterator[str]:
    if sum(sum(group.actions.values()) for group in groups) <= _FEW_FILES:
        return
    yield from ("", paint("Summary", bold=True))
    for group in groups:
        change = "" if group.change == "changed" else f" ({group.change} {group.kind})"
        yield plain(f"  {group.folder or '.'}/{change}: {tally(group.actions)}")


def _hidden(hidden: HiddenText) -> str:
    lines = "line" if len(hidden.lines) == 1 else "lines"
    return plain(f"  {hidden.path}, {lines} {_some(hidden.lines)}: {_some(hidden.characters)}")


def _runnable(runnable: Runnable) -> str:
    """A command is never cut short, since its end may be what matters."""
    start = f"  {runnable.kind:<10} {plain(runnable.path)}"
    if runnable.key is None:
        return f"{start} ({runnable.detail})"
    return f"{start}\n{'':13}{plain(runnable.key)}: {plain(runnable.detail)}"


def _changelog(entries: Sequence[ChangelogEntry]) -> Iterator[str]:
    """Each entry keeps its title. The bar marks words that are the release's and not mosaic's."""
    room = max(3, _MOST_CHANGELOG_LINES // len(entries))
    has_several = len({entry.framework for entry in entries}) > 1
    for entry in entries:
        owner = f"{entry.framework}: " if has_several else ""
        yield paint(plain(f"  | {owner}{entry.title}"), bold=True)
        lines = [line for line in entry.text.split("\n") if line.strip()]
        yield from (plain(f"  |   {line}") for line in lines[:room])
        if lines[room:]:
            yield plain(f"      and {count(len(lines) - room, 'more line')} in {entry.file}")


def _some(items: Sequence[object]) -> str:
    named = ", ".join(map(str, items[:_MOST_NAMED]))
    return f"{named} and {len(items) - _MOST_NAMED} more" if items[_MOST_NAMED:] else named
