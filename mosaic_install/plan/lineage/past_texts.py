"""What a source's past releases shipped at a path, looked up only when a decision needs it."""

from collections.abc import Mapping, Sequence
from functools import cache

from mosaic_install.home.edited import classify
from mosaic_install.home.files import Blob
from mosaic_install.home.view import Home
from mosaic_install.plan.earlier import Earlier
from mosaic_install.plan.per_file.route import Route
from mosaic_install.release.moves import former_paths, stated_moves
from mosaic_install.release.release import Shipped
from mosaic_install.release.templates import as_installed
from mosaic_install.sources.source import Source


def past_texts(
    home: Home,
    source: Source,
    all_routes: Sequence[Route],
    moved: Mapping[str, str | None],
    answers: Mapping[str, str],
) -> Earlier:
    """Past releases are opened only if a framework file is edited, and then once for all such."""

    def names(path: str) -> frozenset[str]:
        return frozenset({path, *former_paths(path, stated_moves(moved))})

    @cache
    def edited() -> frozenset[str]:
        replaced = (route for route in all_routes if route.entry.replaced)
        changed = (r for r in replaced if classify(r.entry, home.read(r.origin)) == "edited")
        return frozenset(name for r in changed for name in names(r.origin) | names(r.path))

    @cache
    def past(paths: frozenset[str]) -> list[Mapping[str, Shipped]]:
        return [as_installed(release, answers, home.root) for release in source.past_at(paths)]

    @cache
    def texts(path: str) -> list[Blob]:
        own = names(path)
        releases = past(edited() if own <= edited() else own)
        shipped = (files[name] for files in releases for name in sorted(own) if name in files)
        return list(dict.fromkeys(file.blob for file in shipped))

    return texts
