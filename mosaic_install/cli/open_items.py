"""What needs the user. Items of one kind share a group and a command."""

from collections.abc import Iterator, Sequence

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.naming import by_folder, grouped
from mosaic_install.cli.screen import Part, in_full
from mosaic_install.cli.terminal import plain, series, wrap
from mosaic_install.results.report import RESOLVABLE, OpenItem


def needs_you(items: Sequence[OpenItem], mosaic: Mosaic) -> Part:
    forms = [_groups(items, mosaic, width) for width in (None, 200, 50)]
    return Part(f"Needs you ({len(items)})", [*forms, _reminder(items, mosaic)], "yellow")


def still_open(items: Sequence[OpenItem], mosaic: Mosaic) -> Part:
    """For a command that has nothing to do with them."""
    return needs_you(items, mosaic)._replace(forms=[_reminder(items, mosaic)])


def every_item(items: Sequence[OpenItem], mosaic: Mosaic) -> list[str]:
    return list(in_full([needs_you(items, mosaic)]))[1:]


def _reminder(items: Sequence[OpenItem], mosaic: Mosaic) -> Iterator[str]:
    """A line for each kind that `resolve` explains, and the others in full."""
    yield from _groups([item for item in items if item.kind not in RESOLVABLE], mosaic, None)
    kinds = grouped((item for item in items if item.kind in RESOLVABLE), lambda item: item.kind)
    for alike in kinds.values():
        yield _names(alike, 50)
    if kinds:
        yield f"  Run: {plain(mosaic.command_line('resolve'))}"


def _names(items: Sequence[OpenItem], width: int) -> str:
    if len(items) == 1:
        return _title(items)
    return series(f"{_title(items)}: ", by_folder([item.path for item in items], width), 4)


def _title(items: Sequence[OpenItem]) -> str:
    subject = plain(items[0].path) if len(items) == 1 else f"{len(items)} files"
    return f"  {subject} ({items[0].kind})"


def _groups(items: Sequence[OpenItem], mosaic: Mosaic, width: int | None) -> Iterator[str]:
    """`width` is the room for a group's paths. With None, each has a line."""
    groups = grouped(items, lambda item: item.kind if item.kind in RESOLVABLE else item)
    for first, *others in groups.values():
        if not others:
            yield _title([first])
            yield from (wrap(first.reason, 4), f"    Run: {plain(first.next)}")
            continue
        yield from _group([first, *others], width)
        yield f"    Run: {plain(mosaic.command_line('resolve', '--kind', first.kind))}"


def _group(items: Sequence[OpenItem], width: int | None) -> Iterator[str]:
    reasons = grouped(items, lambda item: item.reason)
    if width is None:
        yield _title(items)
        for reason, alike in reasons.items():
            yield from (f"    {plain(item.path)}" for item in alike)
            yield wrap(reason, 6)
        return
    yield _names(items, width)
    yield wrap(items[0].reason if len(reasons) == 1 else f"The first: {items[0].reason}", 4)
