"""`mode`, `user` and `group` on a manifest's `[[files]]`."""

import re
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple

_NAME = re.compile(r"\w[\w.@-]{0,63}\$?", re.ASCII)
_MEANT_AS_OCTAL = (400, 440, 444, 500)
"""Valid as numbers too, but not what their authors mean."""

heeds_owners = ContextVar("heeds owners", default=True)
"""A trial on an author's machine does not, since that lacks the users and the right to them."""


class Access(NamedTuple):
    """None is what the release leaves open."""

    mode: int | None = None
    user: str | None = None
    group: str | None = None


def access_in(table: Mapping[str, Any]) -> Access:
    mode = table.get("mode")
    if isinstance(mode, str):
        mode = int(mode, 8) if re.fullmatch(r"(0o)?[0-7]{3,5}", mode) else None
    elif type(mode) is not int or mode in _MEANT_AS_OCTAL or not 0 <= mode <= 0o777:
        mode = None
    return Access(mode, table.get("user"), table.get("group"))


def problems_of(table: Mapping[str, Any]) -> Iterator[str]:
    """A release can give no program more rights, and no file to everyone to write."""
    mode, *names = access_in(table)
    if mode is None and "mode" in table:
        yield 'the mode must be octal text, such as "0640"'
    elif mode is not None and mode & ~0o775:
        yield "the mode may not be setuid, setgid, sticky or writable by everyone"
    elif mode is not None and not mode & 0o400:
        yield "the mode must let the file's owner read it"
    for name in names:
        if name is not None and not _NAME.fullmatch(name):
            yield f"{name!r} is not the name of a user or group"
