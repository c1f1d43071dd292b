"""The migration matrix, told to a person."""

from collections.abc import Iterator, Sequence

from mosaic_install.cli.terminal import count, paint, plain, wrap
from mosaic_install.results.matrix import ROUTES, Cell, Failure

_NAME, _COLUMN = 42, 9
_LISTED = 8


def as_lines(cells: Sequence[Cell]) -> Iterator[str]:
    rows: dict[str, list[Cell]] = {}
    for cell in cells:
        rows.setdefault(cell.start, []).append(cell)
    width = min(_NAME, max(len(plain(name)) for name in (*rows, "Start")) + 2)
    routes = "".join(route.ljust(_COLUMN) for route in ROUTES)
    yield paint(" " * width + "As it is".ljust(len(routes)) + "With edits", bold=True)
    yield paint(f"{'Start':{width}}{routes}{routes}".rstrip(), bold=True)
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
        yield (label.ljust(width) + "".join(marks)).rstrip()
    yield from _failures(cells)
    failed = sum(bool(cell.failures) for cell in cells)
    runs = count(len(cells), "run")
    yield from ("", f"{failed} of {runs} failed." if failed else f"All {runs} passed.")


def _mark(cells: Sequence[Cell]) -> str:
    if any(cell.failures for cell in cells):
        return paint("FAIL", "red") + " " * (_COLUMN - len("FAIL"))
    return paint("ok", "green") + " " * (_COLUMN - len("ok")) if cells else "-".ljust(_COLUMN)


def _failures(cells: Sequence[Cell]) -> Iterator[str]:
    """Routes that fail in the same way are told once."""
    routes: dict[tuple[str, int | None, tuple[Failure, ...]], list[str]] = {}
    for start, route, seed, failures in cells:
        if failures:
            routes.setdefault((start, seed, failures), []).append(route)
    for (start, seed, found), names in routes.items():
        edits = "" if seed is None else f", with the edits of --seed {seed}"
        yield from ("", paint(wrap(f"{start}, through {' and '.join(names)}{edits}"), bold=True))
        yield from (wrap(f"{check}: {message}", 2) for check, message in found[:_LISTED])
        if len(found) > _LISTED:
            yield f"  {len(found) - _LISTED} more. --json lists them all."
