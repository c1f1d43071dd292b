"""Following the renames that no migration states, by the lines that two files share."""

from collections import Counter
from collections.abc import Mapping

from mosaic_install.home.files import Blob

_COMMON = 20
"""A line in more files than this says nothing about which one, and would make the search slow."""


def find_renames(gone: Mapping[str, Blob], come: Mapping[str, Blob]) -> dict[str, str]:
    """Pair old paths with new ones whose text is at least half the same, best pairs first."""
    if not gone or not come:
        return {}
    old = {path: lines_of(blob.read()) for path, blob in gone.items()}
    new = {path: lines_of(blob.read()) for path, blob in come.items()}
    holders: dict[object, list[str]] = {}
    for path, lines in new.items():
        for key in (*lines, come[path], (come[path], _name(path))):
            holders.setdefault(key, []).append(path)
    pairs = []
    for path, lines in old.items():
        shared: Counter[str] = Counter()
        for key in (*lines, gone[path], (gone[path], _name(path))):
            if len(paths := holders.get(key, ())) <= _COMMON:
                shared.update(paths)
        for other, _ in shared.most_common(_COMMON):
            if (score := similarity(lines, new[other])) >= 0.5:
                alike = len({*path.split("/")} & {*other.split("/")})
                pairs.append((-score, -alike, path, other))
    renames: dict[str, str] = {}
    taken = set()
    for _, _, path, other in sorted(pairs):
        if path not in renames and other not in taken:
            renames[path] = other
            taken.add(other)
    return renames


def lines_of(data: bytes) -> set[bytes]:
    return set(map(bytes.strip, data.splitlines())) - {b""}


def similarity(one: set[bytes], other: set[bytes]) -> float:
    """The share of the larger text, by size, that both have. It is how git scores a rename."""
    larger = max(sum(map(len, one)), sum(map(len, other)))
    return sum(map(len, one & other)) / larger if larger else 0.0


def _name(path: str) -> str:
    return path.rpartition("/")[2]
