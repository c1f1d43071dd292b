"""Caches of pure functions. They hold the user's text, so each call of the API empties them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_SPARE_PIECES = 4096
"""How many pieces of earlier files a cache may hold when the next file begins."""

_caches: list[Any] = []
_piece_caches: list[Any] = []


def remembered(most: int | None) -> Callable[[Function], Function]:
    """Keep a function's `most` latest results. Not for an inner function, which is never freed."""

    def decorate(function: Function) -> Function:
        cached = lru_cache(most)(function)
        _caches.append(cached)
        return cast(Function, cached)

    return decorate


def remembered_pieces(function: Function) -> Function:
    """Keep the result for every piece of the file at hand, however many it has.

    Its versions are read one after another, so with any limit a large file would find none again.
    """
    cached = remembered(None)(function)
    _piece_caches.append(cached)
    return cached


def forget_old_pieces() -> None:
    """To call before each file, so that memory follows the largest file and not all of them."""
    for cache in _piece_caches:
        if cache.cache_info().currsize > _SPARE_PIECES:
            cache.cache_clear()


def forget_all() -> None:
    for cache in _caches:
        cache.cache_clear()
