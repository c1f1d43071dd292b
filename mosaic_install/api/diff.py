"""`diff`: each edited file against the shipped text that it started from."""

from collections.abc import Iterator

from mosaic_install.api.context import Context
from mosaic_install.checks.status import edited_files, unedited_text
from mosaic_install.home.files import File
from mosaic_install.home.view import Home
from mosaic_install.opening.reading import reading
from mosaic_install.plan.preview.diffs import of_file
from mosaic_install.plan.restore import managed
from mosaic_install.results.diff import Diff, FileDiff


def diff(context: Context, typed: list[str]) -> Diff:
    paths = [context.in_home(path) for path in typed]

    def look(home: Home) -> tuple[FileDiff, ...]:
        home.installed()
        wanted = managed(home, paths) if paths else None
        found = home.for_each(lambda: list(_patches(home, wanted))).values()
        return tuple({patch.path: patch for each in found for patch in each}.values())

    return Diff(reading(context.site, look))


def _patches(home: Home, paths: list[str] | None) -> Iterator[FileDiff]:
    install = home.installed()
    if paths:
        install = install._replace(files={p: install.files[p] for p in paths if p in install.files})
    for edited in edited_files(home, install):
        entry = install.files[edited.path]
        place = entry.lies_at or edited.path
        shipped = File(
            unedited_text(home, edited.path, entry), 0o755 if entry.executable else 0o644
        )
        live = home.read(place)
        yield FileDiff(
            edited.path, of_file(place, shipped, live if isinstance(live, File) else None)
        )
