"""The migration matrix, told to a person."""

from collections.abc import Iterator, Sequence

from mosaic_install.cli.terminal import count, paint, plain, wrap
from mosaic_install.results.matrix import ROUTES, Cell, Failure

_NAME, _COLUMN = 38, 9
_LISTED = 8


def as_lines(cells: Sequence[Cell]) -> Iterator[str]:
    rows: dict[str, list[Cell]] = {}
    for cell in cells:
        rows.setdefault(cell.start, []).append(cell)
    width = min(_NAME, max(len(plain(name)) for name in (*rows, "Start")) + 2)
    routes = "".join(route.ljust(_COLUMN) for route in ROUTES)
    yield paint(" " * width + "As it is".ljust(len(routes)) + "With edits", bold=True)
    yield paint(f"{'Start':{width}}{routes}{routes}open", bold=True)
    for name, row in rows.items():
        marks = [
            _mark([c for c in row if c.route == route and (c.seed is not None) == edited])
            for edited in (False, True)
            for route in ROUTES
        ]
        label = plain(name)
        if len(label) >= width:
            yield wrap(label)
            label = ""
        counts = [len(cell.open) for cell in row if cell.seed is not None]
        yield label.ljust(width) + "".join(marks) + str(max(counts, default="-"))
    yield from _without_steps(cells)
    yield from _failures(cells)
    failed = sum(bool(cell.failures) for cell in cells)
    runs = count(len(cells), "run")
    yield from ("", f"{failed} of {runs} failed." if failed else f"All {runs} passed.")


def _mark(cells: Sequence[Cell]) -> str:
    if any(cell.failures for cell in cells):
        return paint("FAIL", "red") + " " * (_COLUMN - len("FAIL"))
    return paint("ok", "green") + " " * (_COLUMN - len("ok")) if cells else "-".ljust(_COLUMN)


def _without_steps(cells: Sequence[Cell]) -> Iterator[str]:
    keys: dict[str, list[str]] = {}
    for path, key in dict.fromkeys(pair for cell in cells for pair in cell.without_step):
        keys.setdefault(path, []).append(key)
    if keys:
        advice = "A user who set one of these keys needs a move-key or remove-key step for it:"
        yield from ("", paint(wrap(advice), bold=True))
    for path, names in keys.items():
        more = f", and {len(names) - _LISTED} more in --json" if names[_LISTED:] else ""
        yield wrap(f"{path}: {', '.join(names[:_LISTED])}{more}", 2)


def _failures(cells: Sequence[Cell]) -> Iterator[str]:
    """Routes that fail in the same way are told once."""
    routes: dict[tuple[str, int | None, tuple[Failure, ...]], list[str]] = {}
    for start, route, seed, failures, *_ in cells:
        if failures:
            routes.setdefault((start, seed, failures), []).append(route)
    for (start, seed, found), names in routes.items():
        edits = "" if seed is None else f", with the edits of --seed {seed}"
        yield from ("", paint(wrap(f"{start}, through {' and '.join(names)}{edits}"), bold=True))
        yield from (wrap(f"{check}: {message}", 2) for check, message in found[:_LISTED])
        if len(found) > _LISTED:
            yield f"  {len(found) - _LISTED} more. --json lists them all."
