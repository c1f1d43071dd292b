"""Caches of pure functions. They hold the user's text, so each call of the API empties them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_forgetters: list[Callable[[], None]] = []


def remembered(most: int | None) -> Callable[[Function], Function]:
    """Keep a function's `most` latest results. Not for an inner function, which is never freed.

    Keep all (None) for the pieces of a text. Its versions are read one after another, so a text
    with more pieces than are kept would find none of them again.
    """

    def decorate(function: Function) -> Function:
        cached = lru_cache(most)(function)
        _forgetters.append(cached.cache_clear)
        return cast(Function, cached)

    return decorate


def forget_all() -> None:
    for forget in _forgetters:
        forget()
