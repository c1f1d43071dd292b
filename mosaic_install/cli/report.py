"""A Report, told to a person."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import click

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.terminal import count, paint, plain, wrap
from mosaic_install.home.locate import abbreviate
from mosaic_install.results.report import (
    FileChange,
    FrameworkChange,
    OpenItem,
    Report,
    Row,
    Section,
)

UNCHANGED = "Nothing was changed. To do this, run it again without --dry-run."

_UNNAMED = "the source's files"
_ROWS_SHOWN = 4
"""Of each section, without --diff."""
_ROW_WIDTH = 67
_MOST_NAMED = 5
_MOST_ROWS = 20
_UPDATE_SCRIPTS = "Update the paths of moved files here: scripts are not rewritten."
_GISTS = {
    "scripts are not rewritten": _UPDATE_SCRIPTS,
    "What it points to has moved": "Paths in it follow the files that moved. --json gives each.",
    "The rest is unreviewed": "Your own rules are in policy/, and the rest is in .review/.",
}
"""What a summary says for each reason that has these words."""
_ACTIONS = {
    "add": ("added", "green"),
    "update": ("updated", "green"),
    "move": ("moved", "blue"),
    "merge": ("merged", "cyan"),
    "lift": ("lifted", "cyan"),
    "park": ("parked", "yellow"),
    "conflict": ("in conflict", "red"),
    "keep": ("kept", "yellow"),
    "remove": ("removed", "magenta"),
}


def as_lines(report: Report, mosaic: Mosaic) -> Iterator[str]:
    yield from body(report)
    if report.diff:
        yield from ("", *coloured_patch(report.diff))
    yield from ("", *closing(report, mosaic))


def body(report: Report) -> Iterator[str]:
    """What needs the user comes first, then what happened to their edits, then the rest."""
    title = f"{_title(report)} in {abbreviate(report.home)}"
    yield paint(wrap(f"Dry run: {title}" if report.dry_run else title), bold=True)
    if report.open:
        yield from ("", *needs_you(report.open))
    for section in report.sections:
        yield from ("", *_section(section, in_full=report.diff is not None))
    yours = [file for file in report.files if file.yours]
    if _is_summary(report):
        yield from _summary_of_edits(yours, report.open)
    elif yours:
        yield from ("", paint("Your edits", bold=True))
        for file in yours:
            yield from (_row(file), wrap(file.reason, 12))
    if report.notes:
        yield from ("", paint("Notes", bold=True), *(wrap(note, 2) for note in report.notes))
    if _is_summary(report):
        return
    if report.layers and not report.first_install:
        yield from ("", paint("Layers", bold=True))
        for layer in report.layers:
            yield plain(f"  {layer.name} {layer.from_version or 'new'} -> {layer.to_version}")
            yield from (wrap(sentence, 4) for sentence in layer.migrations)
    lists_files = report.dry_run or not report.first_install
    if report.preview:
        from mosaic_install.cli.preview import told

        yield from told(
            report.preview if lists_files else report.preview._replace(summary=()), _tally
        )
    others = [file for file in report.files if not file.yours]
    if others and lists_files:
        yield from ("", paint("Other files" if yours else "Files", bold=True), *map(_row, others))


def _is_summary(report: Report) -> bool:
    """Migrating a home of unknown text touches every file, and so does its review.

    A row for each would bury the rest.
    """
    if report.command == "resolve":
        return len(report.files) > _MOST_ROWS
    leaves_review = any(item.kind == "unreviewed" for item in report.open)
    return leaves_review and report.adopted is not None and not report.diff


def _summary_of_edits(yours: Sequence[FileChange], items: Sequence[OpenItem]) -> Iterator[str]:
    """What an open item or another row says is not said again. Details go if they are many."""
    told = {(item.path, item.reason) for item in items}
    files = [f for f in yours if (f.path, f.reason) not in told and not _only_receives(f, yours)]
    rows = list(_shared_rows(files, {}))
    if sum(row.count("\n") + 1 for row in rows) > _MOST_ROWS:
        rows = list(_shared_rows(files, _GISTS))
    if rows:
        yield from ("", paint("Your edits", bold=True), *rows)


def _shared_rows(files: Sequence[FileChange], gists: Mapping[str, str]) -> Iterator[str]:
    """Files with one fate share a row."""
    alike: dict[tuple[str, str], list[FileChange]] = {}
    for file in files:
        gist = next((gists[words] for words in gists if words in file.reason), file.reason)
        reason = "Your copies are in .review/." if file.action == "park" else gist
        alike.setdefault((file.action, reason), []).append(file)
    for (action, reason), same in alike.items():
        if len(same) == 1:
            yield from (_row(same[0]), wrap(same[0].reason if action == "park" else reason, 12))
            continue
        paths = [file.from_path or file.path for file in same]
        # The user has to mend each script, so each is named.
        names = ", ".join(paths) if reason == _UPDATE_SCRIPTS else _by_folder(paths)
        yield from (f"  {_action(same[0])} {wrap(names, 12)[12:]}", wrap(reason, 12))


def _only_receives(file: FileChange, yours: Sequence[FileChange]) -> bool:
    """Whether a new file has one sentence to it, and the row of its text's origin names it."""
    is_plain = file.action == "add" and ". " not in file.reason
    return is_plain and any(file.path in other.reason for other in yours if other is not file)


def _by_folder(paths: Sequence[str]) -> str:
    """A few paths are named. Of more, those in one folder are counted."""
    if len(paths) <= _MOST_NAMED:
        return ", ".join(paths)
    folders: dict[str, list[str]] = {}
    for path in paths:
        folders.setdefault(path.partition("/")[0], []).append(path)
    return ", ".join(
        f"{len(held)} in {folder}/" if len(held) > 1 else held[0]
        for folder, held in folders.items()
    )


def needs_you(items: Sequence[OpenItem]) -> Iterator[str]:
    yield paint(f"Needs you ({len(items)})", "yellow", bold=True)
    for item in items:
        yield f"  {plain(item.path)} ({item.kind})"
        yield from (wrap(item.reason, 4), f"    Run: {plain(item.next)}")


def _section(section: Section, in_full: bool) -> Iterator[str]:
    yield paint(section.title, bold=True)
    yield from (wrap(line, 2) for line in section.summary)
    if in_full:
        for row in section.rows:
            yield f"  {row.label:9} {wrap(row.text, 12).lstrip()}"
            yield from (wrap(detail, 14) for detail in row.details)
        return
    shown = [row for row in section.rows if row.notable][:_ROWS_SHOWN]
    yield from map(_clipped, shown)
    if len(shown) < len(section.rows):
        context = click.get_current_context(silent=True)
        has_diff = context and "diff" in context.params
        yield f"  {'--diff' if has_diff else '--json'} lists them in full."


def _clipped(row: Row) -> str:
    text = plain(row.text)
    if len(text) > _ROW_WIDTH:
        text = f"{text[: _ROW_WIDTH - 3]}..."
    return f"  {row.label:9} {text}"


def coloured_patch(patch: str) -> Iterator[str]:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    for line in patch.removesuffix("\n").split("\n"):
        yield paint(plain(line.removesuffix("\r")), colours.get(line[:1]))


def _title(report: Report) -> str:
    return " ".join((report.command, ", ".join(map(_release, report.frameworks)))).rstrip()


def _release(framework: FrameworkChange) -> str:
    versions = dict.fromkeys(filter(None, (framework.from_version, framework.to_version)))
    return " ".join(filter(None, (framework.name, " -> ".join(versions)))) or _UNNAMED


def _action(file: FileChange) -> str:
    _, colour = _ACTIONS[file.action]
    return paint(file.action.ljust(9), colour)


def _row(file: FileChange) -> str:
    action = _action(file)
    if not file.from_path:
        return f"  {action} {plain(file.path)}"
    gap = " " if len(file.from_path + file.path) < 64 else "\n" + " " * 14
    return f"  {action} {plain(file.from_path)}{gap}-> {plain(file.path)}"


def _tally(counts: Mapping[str, int]) -> str:
    named = ((counts.get(action), word) for action, (word, _) in _ACTIONS.items())
    return ", ".join(f"{number} {word}" for number, word in named if number)


def closing(report: Report, mosaic: Mosaic) -> Iterator[str]:
    if not report.changed:
        yield "Nothing else to do." if report.open else "Nothing to do."
        return
    if tally := _tally(Counter(file.action for file in report.files)):
        yield wrap(f"{count(len(report.files), 'file')}: {tally}.")
    if report.dry_run and report.adopted and _is_summary(report):
        yield "Add --diff to see each file, line and step of the migration."
    if report.dry_run:
        yield UNCHANGED
    elif report.snapshot:
        yield plain(f"To undo this: {mosaic.command_line('rollback', report.snapshot)}")
    elif report.first_install:
        yield plain(f"Next: {mosaic.command_line('status')}")
    if report.runtimes and not report.dry_run:
        yield from ("", *_how_to_deliver(report.runtimes, mosaic))


def _how_to_deliver(runtimes: Sequence[str], mosaic: Mosaic) -> Iterator[str]:
    """The commands name a harness that this machine has, if it has any."""
    import shutil

    name = next(filter(shutil.which, runtimes), runtimes[0])
    yield wrap(f"To give these rules to an agent ({', '.join(runtimes)}):")
    yield plain(f"  For every session: {mosaic.command_line('link', name)}")
    yield plain(f"  For one session:   {mosaic.command_line('launch', name)}")
