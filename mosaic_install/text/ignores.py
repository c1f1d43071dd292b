"""The lines that mosaic keeps in a `.gitignore`."""

import re

_MARK = b"# Holds a secret:"
"""Stands above each such line, which tells it from the user's own."""


def ignore_pattern(path: str) -> bytes:
    """The line for just this path below the `.gitignore`'s folder."""
    return b"/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path).encode(errors="surrogateescape")


def with_secret(ignores: bytes, path: str) -> bytes:
    """With a line for a secret's file, unless there is one that no later `!` can take back."""
    pattern = ignore_pattern(path)
    for line in reversed(ignores.splitlines()):
        if line in (pattern, pattern[1:]) and not line.startswith((b"#", b"!")):
            return ignores
        if line.startswith(b"!"):
            break
    end = b"\r\n" if b"\r\n" in ignores else b"\n"
    gap = end if ignores and not ignores.endswith(b"\n") else b""
    return ignores + gap + _MARK + end + pattern + end


def without_secret(ignores: bytes, path: str) -> bytes:
    return _without(ignores, re.escape(ignore_pattern(path)))


def has_users_lines(ignores: bytes) -> bool:
    return bool(_without(ignores, rb".*").strip())


def _without(ignores: bytes, pattern: bytes) -> bytes:
    return re.sub(rb"(?m)^%b\r?\n%b\r?\n" % (_MARK, pattern), b"", ignores)
