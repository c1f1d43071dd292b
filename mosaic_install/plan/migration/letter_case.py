"""Finding the user's files that miss being a managed one by their letter case alone."""

from collections.abc import Collection, Iterator

from mosaic_install.home.view import Home


def near_misses(home: Home, managed: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each such file, with the managed path that it nearly has."""
    meant = {path.lower(): path for path in managed}
    for folder in sorted({path.rpartition("/")[0] for path in managed}):
        for name in home.names(folder):
            path = f"{folder}/{name}" if folder else name
            twin = meant.get(path.lower())
            if twin and path not in managed and not home.same_place(path, twin):
                yield path, twin
