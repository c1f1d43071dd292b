"""What needs the user. Items of one kind share a group and a command."""

from collections.abc import Iterator, Sequence

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.naming import by_folder, grouped
from mosaic_install.cli.screen import Part, in_full
from mosaic_install.cli.terminal import plain, series, wrap
from mosaic_install.results.report import RESOLVABLE, OpenItem


def needs_you(items: Sequence[OpenItem], mosaic: Mosaic) -> Part:
    forms = [_groups(items, mosaic, width) for width in (None, 200, 50)]
    return Part(f"Needs you ({len(items)})", forms, "yellow")


def every_item(items: Sequence[OpenItem], mosaic: Mosaic) -> list[str]:
    return list(in_full([needs_you(items, mosaic)]))[1:]


def _groups(items: Sequence[OpenItem], mosaic: Mosaic, width: int | None) -> Iterator[str]:
    """`width` is the room for a group's paths. With None, each has a line."""
    groups = grouped(items, lambda item: item.kind if item.kind in RESOLVABLE else item)
    for first, *others in groups.values():
        if not others:
            yield f"  {plain(first.path)} ({first.kind})"
            yield from (wrap(first.reason, 4), f"    Run: {plain(first.next)}")
            continue
        yield from _group([first, *others], width)
        yield f"    Run: {plain(mosaic.command_line('resolve', '--kind', first.kind))}"


def _group(items: Sequence[OpenItem], width: int | None) -> Iterator[str]:
    title = f"  {len(items)} files ({items[0].kind})"
    reasons = grouped(items, lambda item: item.reason)
    if width is None:
        yield title
        for reason, alike in reasons.items():
            yield from (f"    {plain(item.path)}" for item in alike)
            yield wrap(reason, 6)
        return
    yield series(f"{title}: ", by_folder([item.path for item in items], width), 4)
    yield wrap(items[0].reason if len(reasons) == 1 else f"The first: {items[0].reason}", 4)
