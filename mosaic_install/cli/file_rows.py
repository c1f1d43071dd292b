"""What a run does to files: those that hold something of the user's, and the others."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from mosaic_install.cli.naming import by_folder, grouped
from mosaic_install.cli.screen import Part
from mosaic_install.cli.terminal import count, paint, plain, series, wrap
from mosaic_install.home.locate import abbreviate
from mosaic_install.results.report import FileChange, Gist, OpenItem, Report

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
_INDENT = 12
_LINE = 66
"""The room for paths beside an action."""


def totals(lead: str, files: Sequence[FileChange]) -> str:
    return series(f"{lead}{count(len(files), 'file')}: ", _tally(files), 2) + "."


def _tally(files: Sequence[FileChange]) -> list[str]:
    counts = Counter(file.action for file in files)
    return [f"{counts[action]} {word}" for action, (word, _) in _ACTIONS.items() if counts[action]]


def your_edits(report: Report) -> Part:
    items = {item.path: item for item in report.open}
    files = [file for file in report.files if file.yours and not _is_told(file, items)]
    forms = [
        _with_reasons(files),
        _with_gists(files, 4 * _LINE),
        _with_gists(files, _LINE),
        _with_tasks(files),
    ]
    return Part("Your edits", forms)


def _is_told(file: FileChange, items: Mapping[str, OpenItem]) -> bool:
    """Whether an open item says all that its row would."""
    item = items.get(file.path)
    is_parked_copy = file.action == "park" and not file.from_path
    if item is None or not (is_parked_copy or file.action in ("conflict", "keep")):
        return False
    return file.reason in item.reason or (item.kind == "leftover" and not file.is_task)


def _with_reasons(files: Sequence[FileChange]) -> Iterator[str]:
    for (_, reason), alike in grouped(files, lambda file: (file.action, file.reason)).items():
        yield from map(_row, alike)
        yield wrap(reason, _INDENT)


def _with_gists(files: Sequence[FileChange], width: int) -> Iterator[str]:
    for (action, gist), alike in grouped(files, lambda file: (file.action, _gist(file))).items():
        paths = [_known_as(file) for file in alike]
        names = paths if gist.is_task else by_folder(paths, width)
        is_lone_park = action == "park" and len(alike) == 1
        yield series(_action(action), names, _INDENT)
        yield wrap(alike[0].reason if is_lone_park else gist.text, _INDENT)


def _with_tasks(files: Sequence[FileChange]) -> Iterator[str]:
    """Only the files that leave the user work have a reason."""
    others = (file for file in files if not file.is_task)
    for action, alike in grouped(others, lambda file: file.action).items():
        yield series(_action(action), by_folder(list(map(_known_as, alike)), _LINE), _INDENT)
    yield from _with_gists([file for file in files if file.is_task], _LINE)


def _gist(file: FileChange) -> Gist:
    if file.gist:
        return file.gist
    return Gist("Your copies are in .review/." if file.action == "park" else file.reason)


def _known_as(file: FileChange) -> str:
    """Where the user's text is now or, if it was taken out, where they wrote it."""
    was_taken_out = file.action in ("park", "lift")
    return abbreviate(file.from_path if was_taken_out and file.from_path else file.path)


def other_files(report: Report) -> Part:
    files = [file for file in report.files if not file.yours]
    title = "Files" if len(files) == len(report.files) else "Other files"
    forms = [map(_row, files), _folders(files, 2), _folders(files, 1), ()]
    return Part(title, forms, vital=False)


def _folders(files: Sequence[FileChange], depth: int) -> Iterator[str]:
    folders = grouped(files, lambda file: "/".join(abbreviate(file.path).split("/")[:-1][:depth]))
    for folder in sorted(folders):
        yield series(f"  {plain(folder) or '.'}/: ", _tally(folders[folder]), 4)


def _action(action: str) -> str:
    _, colour = _ACTIONS[action]
    return f"  {paint(action.ljust(9), colour)} "


def _row(file: FileChange) -> str:
    if not file.from_path:
        return _action(file.action) + plain(abbreviate(file.path))
    gap = " " if len(file.from_path + file.path) < 64 else "\n" + " " * 14
    return f"{_action(file.action)}{plain(file.from_path)}{gap}-> {plain(file.path)}"
