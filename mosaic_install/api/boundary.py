"""What holds for every call: its arguments are checked, it shows no secret, it keeps
nothing, and it fails only with a MosaicError.
"""

import functools
import inspect
import io
import os
from collections.abc import Callable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

from mosaic_install.closing import closing_all
from mosaic_install.errors import MosaicError, io_failure
from mosaic_install.masking import masked, masking
from mosaic_install.remembering import forget_all

StrPath = str | os.PathLike[str]
Readable = StrPath | io.BufferedIOBase
"""A file, by its path or open for reading bytes."""

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_NOUNS = {
    NoneType: "None",
    bool: "True or False",
    int: "a whole number",
    str: "text",
    os.PathLike: "a path",
    io.BufferedIOBase: "a binary file",
    Callable: "a function",
}


def boundary(method: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Hold a method's arguments to its annotations, close what it opened, and mask secrets."""

    @functools.wraps(method)
    def checked(*args: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        try:
            given = inspect.signature(method).bind(*args, **keywords).arguments
        except TypeError as error:
            raise usage(f"{method.__qualname__}: {error}.") from None
        for name, value in given.items():
            _check(name, value, method.__annotations__.get(name, object))
        try:
            with masking(), closing_all():
                return masked(method(*args, **keywords))
        except OSError as error:
            raise io_failure(error) from error
        finally:
            forget_all()

    return checked


def usage(message: str) -> MosaicError:
    return MosaicError("usage", message)


def path_or_none(path: StrPath | None) -> str | None:
    return None if path is None else os.fspath(path)


def each_of(given: StrPath | Sequence[StrPath]) -> list[str]:
    """One value or several, as a list."""
    values = [given] if isinstance(given, str | os.PathLike) else given
    return [os.fspath(value) for value in values]


def refuse_empty(**given: StrPath | None) -> None:
    """An empty value is often a variable that was not set, so it does not mean the default."""
    for name, value in given.items():
        if value == "":
            raise usage(f"{name} is empty. Give it a value, or leave it out.")


def fits(value: Any, annotation: Any) -> bool:
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType):
        return any(fits(value, part) for part in parts)
    if kind is Literal:
        return value in parts
    if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
        return False
    if kind is os.PathLike:
        return fits(os.fspath(value), str)
    if kind is Mapping:
        return all(fits(key, parts[0]) and fits(each, parts[1]) for key, each in value.items())
    if kind in (Sequence, tuple):
        return not isinstance(value, str) and all(fits(each, parts[0]) for each in value)
    return kind is not str or _could_be_typed(value)


def _could_be_typed(text: str) -> bool:
    """Whether a command line could hold it. Other text is no file's name and no argument."""
    try:
        return b"\0" not in text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return False


def _check(name: str, value: object, annotation: Any) -> None:
    if isinstance(value, str) and not _could_be_typed(value):
        raise usage(f"{name} holds a NUL or a lone surrogate. Give plain text.")
    # An annotation in quotes names a type that is imported later, by the job that checks it.
    # The value is not repeated: it may be a URL with a password.
    if not isinstance(annotation, str) and not fits(value, annotation):
        raise usage(f"{name} must be {_described(annotation)}.")


def _described(annotation: Any) -> str:
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType):
        return ", or ".join(map(_described, parts))
    if kind is Literal:
        return f"one of {', '.join(parts)}"
    if kind is Mapping:
        return "a mapping of text to text"
    return "a list of those" if kind is Sequence else _NOUNS[kind]
