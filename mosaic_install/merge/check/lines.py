"""Which lines one version has and another lacks. Several rules ask this of the same texts."""

from functools import lru_cache


@lru_cache(maxsize=8)
def only_in(text: str, other: str) -> frozenset[str]:
    return _lines(text) - _lines(other)


@lru_cache(maxsize=4)
def _lines(text: str) -> frozenset[str]:
    return frozenset(text.split("\n"))
